"""Gives the tests a home of their own. It is a plug-in, since Django's settings load before any conftest."""

import atexit
import os
import shutil
import tempfile

os.environ["MINEYARD_HOME"] = _home = tempfile.mkdtemp(prefix="mineyard-test-home-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
