"""Refuses an option that is given twice, in every command. Typer would keep the last value in silence."""

from collections import Counter
from typing import Any

from typer.core import TyperGroup, TyperOption

from mineyard.errors import InputError


class RepeatCheckingGroup(TyperGroup):
    """The top command. An option that is declared as a list may repeat, since each value is used."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        command: Any = self
        rest = list(args)
        while command is not None:
            # Other mistakes are left to the parsing that follows, which has the messages for them.
            context = command.context_class(command, resilient_parsing=True, **command.context_settings)
            _, rest, given = command.make_parser(context).parse_args(rest)
            for option, times in Counter(given).items():
                if times > 1 and isinstance(option, TyperOption) and not (option.multiple or option.count):
                    name = "/".join([*option.opts, *option.secondary_opts])
                    raise InputError(f"{name} is given {times} times. Give it once.")
            is_group = isinstance(command, TyperGroup)
            command = command.get_command(context, rest.pop(0)) if is_group and rest else None
        return super().parse_args(ctx, args)
