"""Puts plug-ins on the path of the test's own process, and takes them off again."""

import importlib
import shutil
import subprocess
import sys

from mineyard.core import registry
from mineyard.tasks import loading
from tests.support.manual import ROOT

EXAMPLES = ROOT / "examples"


def pip_install_example(folder, version="1.0.0"):
    """Builds and installs `examples/plugin` with no network, and returns where it went."""
    source = shutil.copytree(EXAMPLES / "plugin", folder / "source")
    project = source / "pyproject.toml"
    project.write_text(project.read_text().replace('version = "1.0.0"', f'version = "{version}"'))
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    command = [sys.executable, "-m", "pip", "install", *offline, "--target", folder / "site", source]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder / "site"


class Plugins:
    def __init__(self, folder):
        self._folder, self._added = folder, []

    def add(self, site):
        """Makes the packages that are installed in this folder visible."""
        self._added.append(str(site))
        sys.path.insert(0, str(site))
        self._rescan()

    def write(self, source, package="lab", **groups):
        """Installs version 2.0 of a one-module package. Each group is lines such as `name = lab:Class`."""
        site = self._folder / f"site-{package}"
        (metadata := site / f"{package}-2.0.dist-info").mkdir(parents=True)
        (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 2.0\n")
        points = "".join(f"[mineyard.{group}]\n{lines}\n" for group, lines in groups.items())
        (metadata / "entry_points.txt").write_text(points)
        (site / f"{package}.py").write_text(source)
        self.add(site)
        return site

    def remove_all(self):
        for name, module in list(sys.modules.items()):
            if self._added and str(vars(module).get("__file__")).startswith(tuple(self._added)):
                del sys.modules[name]
        sys.path[:] = [entry for entry in sys.path if entry not in self._added]
        self._added = []
        self._rescan()

    def _rescan(self):
        importlib.invalidate_caches()
        registry.installed_entries.cache_clear()
        loading._by_any_name.cache_clear()
        loading._read_folder.cache_clear()
