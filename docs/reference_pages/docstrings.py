"""Parses Google-style docstrings, and renders them as Markdown."""

import re
from collections.abc import Iterator
from textwrap import dedent

ITEM_SECTIONS = ("Args", "Attributes", "Raises", "Warns")
TEXT_SECTIONS = ("Returns", "Yields", "Note", "Examples")
DESCRIPTION = ""  # the title of text outside any section

_SECTION = re.compile(rf"(?m)^({'|'.join(ITEM_SECTIONS + TEXT_SECTIONS)}):\n((?:(?: +.*)?\n)*)")
_DOC_PATH = re.compile(r"`?\bdocs/(\w+/([\w-]+)\.md(?:#[\w-]+)?)`?")


def parse_sections(docstring: str) -> list[tuple[str, str]]:
    """Return the title and the dedented text of each section, in order."""
    description, *parts = _SECTION.split(docstring + "\n")
    sections = [(DESCRIPTION, description)]
    for title, text, trailing in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        sections += [(title, dedent(text)), (DESCRIPTION, trailing)]
    return [(title, text.strip()) for title, text in sections if text.strip()]


def parse_items(text: str) -> Iterator[tuple[list[str], str]]:
    """Yield the names and the description of each `name, name: description` entry."""
    for item in re.split(r"\n(?=\S)", text):
        names, _, description = item.partition(":")
        yield [name.strip() for name in names.split(",")], " ".join(description.split())


def link_doc_paths(text: str) -> str:
    """Turn each path such as docs/guide/crystals.md into a link from the reference directory."""
    return _DOC_PATH.sub(r"[\2](../\1)", text)


def render_docstring(docstring: str, omitted_sections: tuple[str, ...] = ()) -> str:
    blocks = []
    for title, text in parse_sections(docstring):
        if title in omitted_sections:
            continue
        if title in ITEM_SECTIONS:
            items = (f"- `{'`, `'.join(names)}`: {rest}" for names, rest in parse_items(text))
            blocks += [f"**{'Parameters' if title == 'Args' else title}**", "\n".join(items)]
        elif title in (DESCRIPTION, "Examples"):
            paragraphs = text.split("\n\n")
            blocks += [f"```pycon\n{p}\n```" if p.startswith(">>>") else p for p in paragraphs]
        else:
            blocks.append(f"**{title}:** {text}")
    return "\n\n".join(block if block[0:3] == "```" else link_doc_paths(block) for block in blocks)
