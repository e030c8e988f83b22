"""Renders the command reference from the Click commands."""

import inspect
import re
from collections.abc import Iterator

import click

from polyzoo.cli.main import polyzoo
from reference_pages.docstrings import link_doc_paths

# A code span, a quoted picture, an option, or an assignment such as order=2..
_LITERAL = re.compile(
    r"(`[^`]*`|'[#./?]+'|(?<![\w-])--[a-z][\w-]*|\b[\w-]+=[\w.,:=#-]*[\w.](?<!\w\.))"
)

INTRODUCTION = """\
# Commands

<!-- Generated from the help texts by docs/generate.py. Edit those, not this page. -->

Each section has the text of `--help`. [The command line](../guide/command-line.md) has the
conventions that all commands share."""


def list_commands(context: click.Context) -> Iterator[click.Context]:
    """Yield the context of a command, and then those of all its subcommands."""
    yield context
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            command = group.get_command(context, name)
            yield from list_commands(click.Context(command, context, name))


def escape_markdown(text: str) -> str:
    """Put literal input in code spans, and escape what Markdown would interpret in the rest."""
    parts = _LITERAL.split(" ".join(text.split()))
    parts[::2] = [link_doc_paths(re.sub(r"([*<#\[])", r"\\\1", part)) for part in parts[::2]]
    parts[1::2] = [f"`{part.strip('`')}`" for part in parts[1::2]]
    return "".join(parts)


def render_help(text: str | None) -> Iterator[str]:
    r"""Yield the paragraphs of a help text. Click prints one that starts with \b verbatim."""
    for paragraph in filter(None, inspect.cleandoc(text or "").split("\n\n")):
        if paragraph.lstrip(" ").startswith("\b"):
            yield f"```text\n{paragraph.partition('\n')[2]}\n```"
        else:
            yield escape_markdown(paragraph)


def render_command(context: click.Context, first_uses: dict[str, str]) -> str:
    """`first_uses` has the title of the section that has printed each paragraph of an epilog."""
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    blocks = [f"## {get_title(context)}", f"```text\n{usage}\n```", *render_help(command.help)]
    options = [option for option in command.params if isinstance(option, click.Option)]
    if records := list(filter(None, (option.get_help_record(context) for option in options))):
        cells = ((f"`{flags}`", escape_markdown(text)) for flags, text in records)
        rows = (f"| {' | '.join(cell.replace('|', r'\|') for cell in row)} |" for row in cells)
        blocks.append("\n".join(["| option | effect |", "|---|---|", *rows]))
    title, earlier_titles = get_title(context), []
    for paragraph in render_help(command.epilog):
        if first_uses.setdefault(paragraph, title) == title:
            blocks.append(paragraph)
        else:
            earlier_titles.append(first_uses[paragraph])
    if earlier_titles:
        links = " and ".join(map(format_link, dict.fromkeys(earlier_titles)))
        blocks.append(f"The notes on arguments under {links} apply too.")
    return "\n\n".join(blocks)


def format_link(title: str) -> str:
    return f"[{title}](#{title.replace(' ', '-')})"


def get_title(context: click.Context) -> str:
    return context.command_path.removeprefix("polyzoo ")


def render_page() -> str:
    contexts = list(list_commands(click.Context(polyzoo, info_name="polyzoo")))
    rows = [
        f"| {format_link(get_title(context))}"
        f" | {escape_markdown(context.command.get_short_help_str(100))} |"
        for context in contexts[1:]
    ]
    contents = "\n".join(["| command | purpose |", "|---|---|", *rows])
    first_uses: dict[str, str] = {}
    sections = [render_command(context, first_uses) for context in contexts]
    return "\n\n".join([INTRODUCTION, contents, *sections]) + "\n"
