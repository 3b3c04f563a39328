"""Django's settings, by topic. What a user can set comes from `mineyard._util.settings`."""

# ruff: noqa: F403
from mineyard_site.settings.api import *
from mineyard_site.settings.logs import *
from mineyard_site.settings.queue import *
from mineyard_site.settings.security import *
from mineyard_site.settings.storage import *
from mineyard_site.settings.web import *
