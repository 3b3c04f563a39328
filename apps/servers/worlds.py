"""Opens a registered server, on a worker."""

from apps.servers.models import JARS_FOLDER, Server
from mineyard._util import folders
from mineyard._util.settings import read_setting
from mineyard.episodes.opening import ServerAddress, open_world
from mineyard.errors import InputError
from mineyard.worlds.minecraft import MinecraftWorld


def world_on(server: Server) -> MinecraftWorld:
    """Opens the world of a registered server. Raises `InputError` if this worker lacks its password."""
    if server.kind == Server.Kind.JAVA:
        return open_world(
            "java",
            jar=folders.home() / JARS_FOLDER / server.jar if server.jar else None,
            minecraft=server.minecraft,
            accept_eula=server.eula_accepted_at is not None,
        )
    password = read_setting(server.password_variable)
    if password is None:
        raise InputError(
            f"The worker has no {server.password_variable}, the RCON password of {server}. "
            "Set it in the worker's environment, or in .env in its folder."
        )
    return open_world("external", server=ServerAddress(server.host, server.port, server.rcon_port, password))
