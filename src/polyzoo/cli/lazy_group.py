"""A Click group that imports each subcommand on first use."""

from importlib import import_module
from typing import Any, override

import click

# Maps each help heading to its commands, and each command name to "module:function". The module is
# relative to `polyzoo.cli`.
type Sections = dict[str, dict[str, str]]


class LazyGroup(click.Group):
    """A group whose help lists the commands by section, in the order of `sections`."""

    def __init__(self, *args: Any, sections: Sections, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.sections = sections
        self.import_paths = {
            name: section[name] for section in sections.values() for name in section
        }

    @override
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.import_paths)

    @override
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.import_paths:
            return self._import_command(cmd_name)
        if ctx.resilient_parsing:
            return None
        from polyzoo.cli.hints import build_unknown_command_error

        raise build_unknown_command_error(ctx.command_path, cmd_name, list(self.import_paths))

    @override
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.import_paths))
        for heading, names in self.sections.items():
            rows = [
                (name.ljust(width), self._import_command(name).get_short_help_str(formatter.width))
                for name in names
            ]
            with formatter.section(heading):
                formatter.write_dl(rows)

    def _import_command(self, name: str) -> click.Command:
        module, _, function = self.import_paths[name].partition(":")
        command: click.Command = getattr(import_module(f"polyzoo.cli.{module}"), function)
        return command
