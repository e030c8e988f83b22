"""Shell completion callbacks. Every command imports this module, so its imports are deferred."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

import polyzoo as pz
from polyzoo import InputError

if TYPE_CHECKING:
    from click import Context, Parameter
    from click.shell_completion import CompletionItem

    from polyzoo import Lattice


def complete_files(ctx: Context, param: Parameter, incomplete: str) -> list[CompletionItem]:
    from click.shell_completion import CompletionItem

    return [CompletionItem(incomplete, type="file")]


def complete_lattices(ctx: Context, param: Parameter, incomplete: str) -> list[CompletionItem]:
    """Complete lattice names and files, and aliases only if none of those matches."""
    items = _filter_by_prefix([*pz.list_names("lattice"), *_list_local_files(".toml")], incomplete)
    return (
        items
        or _filter_by_prefix(pz.list_names("lattice-alias"), incomplete)
        or complete_files(ctx, param, incomplete)
    )


def complete_groups(ctx: Context, param: Parameter, incomplete: str) -> list[CompletionItem]:
    names = [
        *pz.list_names("group", prefix=incomplete),
        *_list_local_files(".xyz"),
        *_list_local_files(".cif"),
    ]
    return _filter_by_prefix(names, incomplete) or complete_files(ctx, param, incomplete)


def complete_properties(ctx: Context, param: Parameter, incomplete: str) -> list[CompletionItem]:
    return _filter_by_prefix(pz.list_properties(_find_lattice(ctx)), incomplete)


def complete_captions(ctx: Context, param: Parameter, incomplete: str) -> list[CompletionItem]:
    prefix = incomplete[: incomplete.rfind(",") + 1]
    fields = ["name", "key", "number", "size", *pz.list_properties(_find_lattice(ctx))]
    return _filter_by_prefix([prefix + field for field in fields], incomplete)


def complete_conditions(ctx: Context, param: Parameter, incomplete: str) -> list[CompletionItem]:
    """Complete PROP=VALUE. For a unique PROP, offer its values, so that no space follows `=`."""
    examples = pz.list_properties(_find_lattice(ctx))
    names = [name for name in examples if f"{name}=".startswith(incomplete[: len(name) + 1])]
    if len(names) != 1:
        return _filter_by_prefix([f"{name}=" for name in names], incomplete)
    prefix = incomplete[: incomplete.rfind(",") + 1] or f"{names[0]}="
    return _filter_by_prefix([prefix + value for value in examples[names[0]]], incomplete)


def _find_lattice(ctx: Context) -> Lattice | None:
    """Return the lattice on the partial command line, or `None` if there is no valid one."""
    # While an option lacks its value, Click leaves the arguments unparsed.
    for word in filter(None, [ctx.params.get("lattice"), *ctx.args[:1]]):
        with suppress(InputError):
            return pz.Lattice.load(word)
    return None


def _list_local_files(extension: str) -> list[str]:
    from glob import glob

    return sorted(glob(f"*{extension}"))


def _filter_by_prefix(names: Iterable[str], incomplete: str) -> list[CompletionItem]:
    from click.shell_completion import CompletionItem

    matches = (name for name in dict.fromkeys(names) if name.lower().startswith(incomplete.lower()))
    return [CompletionItem(name) for name in matches]
