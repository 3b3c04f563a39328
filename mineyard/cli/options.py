"""The options that choose seeds, a world and a folder."""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mineyard._util.jsonfiles import quote
from mineyard._util.saving import check_writable
from mineyard.errors import InputError

if TYPE_CHECKING:
    from mineyard.worlds.minecraft import MinecraftWorld

Terrain = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Terrain saved by Java Edition 1.20.1: the folder of region/."),
]


@dataclass(frozen=True)
class WorldChoice:
    """Each field is an option of the commands that are marked `with_world_options`."""

    world: Annotated[
        str, typer.Option(metavar="KIND", help="embedded, java or external; for bench, also sim.")
    ] = "embedded"
    terrain: Terrain = None
    spawn: Annotated[str | None, typer.Option(metavar="X,Z", help="Where to start on the saved terrain.")] = (
        None
    )
    jar: Annotated[Path | None, typer.Option(metavar="FILE", help="The java world's server jar.")] = None
    minecraft: Annotated[
        str | None, typer.Option(metavar="VERSION", help="The server to download: 1.20.4, paper-1.21.4, ...")
    ] = None
    accept_eula: Annotated[
        bool, typer.Option("--accept-eula", help="Agree to Minecraft's EULA. Default: MINEYARD_ACCEPT_EULA.")
    ] = False
    host: Annotated[str | None, typer.Option(help="The external server. Default: 127.0.0.1.")] = None
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Its game port. Default: 25565.")] = None
    rcon_port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Its RCON port. Default: 25575.")
    ] = None
    rcon_password: Annotated[
        str | None,
        typer.Option(help="Its RCON password. MINEYARD_RCON_PASSWORD keeps it off the command line."),
    ] = None

    def open(self, *, allow_sim: bool = False) -> "MinecraftWorld":
        from mineyard._util.settings import current_settings
        from mineyard.episodes.opening import KINDS, ServerAddress, open_world

        if self.world == "sim" and not allow_sim:
            raise InputError("This command needs a server and a bot, and the simulator has neither.")
        server = None
        if self.world == "external":
            password = self.rcon_password or current_settings().rcon_password.get_secret_value()
            if not password:
                raise InputError("The external world needs --rcon-password, or MINEYARD_RCON_PASSWORD.")
            server = ServerAddress(
                self.host or "127.0.0.1", self.port or 25565, self.rcon_port or 25575, password
            )
        elif self.world in KINDS and (self.host or self.port or self.rcon_port or self.rcon_password):
            raise InputError("--host, --port, --rcon-port and --rcon-password need --world external.")
        return open_world(
            self.world,
            terrain=self.terrain,
            spawn=None if self.spawn is None else _spawn(self.spawn),
            server=server,
            jar=self.jar,
            minecraft=self.minecraft,
            accept_eula=self.accept_eula or current_settings().accept_eula,
        )


def with_world_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of `WorldChoice` in place of the command's parameter `world`."""
    fields = inspect.signature(WorldChoice).parameters
    parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for own in inspect.signature(command).parameters.values()
        for parameter in (fields.values() if own.name == "world" else [own])
    ]

    @functools.wraps(command)
    def gathering(**options: Any) -> None:
        world = WorldChoice(**{name: options.pop(name) for name in fields})
        command(world=world, **options)

    vars(gathering)["__signature__"] = inspect.Signature(parameters)
    gathering.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathering


def parse_seeds(text: str, option: str = "--seed") -> range:
    """The seeds of `7` or `1-20`. `option` names the option in messages."""
    from mineyard.core.world import MAX_SEED

    found = re.fullmatch(r"\s*([0-9]{1,30})(?:\s*-\s*([0-9]{1,30}))?\s*", text)
    if not found:
        raise InputError(f"{option} takes a number such as 7, or a range such as 1-20, not {quote(text)}.")
    first, last = int(found[1]), int(found[2] or found[1])
    if first > last:
        raise InputError(f"{option} {first}-{last} holds no seed. Put the smaller number first.")
    if last > MAX_SEED:
        raise InputError(f"{option}: The largest seed is {MAX_SEED}.")
    return range(first, last + 1)


def check_out(out: Path, *read: Path | None) -> None:
    """Before any work is done: `--out` can be written, and is none of the files that are `read`."""
    check_writable(out)
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in read):
        raise InputError(f"--out names a file that is read: {out}. Choose another.")


def _spawn(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(-?[0-9]{1,8})\s*,\s*(-?[0-9]{1,8})\s*", text)
    if not found:
        raise InputError(f"--spawn takes two whole numbers, such as -120,48, not {quote(text)}.")
    return int(found[1]), int(found[2])
