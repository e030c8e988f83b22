"""`polyzoo classify`"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import Any

import click

from polyzoo import InputError, Lattice, Shape
from polyzoo.cli import options
from polyzoo.cli.polyforms import gallery, shape_io, shape_options

type Columns = dict[str, Sequence[Any]]  # of one batch of shapes

LINES_PER_WRITE = 1024


@click.command("classify", epilog=shape_io.SHAPE_HELP)
@shape_io.add_input_options
@shape_options.make_kind_option()
@options.count_only
@options.labels
@options.quiet
def classify_shapes(
    sources: tuple[str, ...],
    source_format: str | None,
    lattice: str | None,
    kind: str,
    count_only: bool,
    labels: bool,
    quiet: bool,
) -> None:
    """Group shapes into equivalence classes.

    Prints a line for each class, in order of first appearance: its canonical key, a tab, and the
    number of inputs in it. If inputs have names, a tab, `# name:` and those names follow. A
    terminal shows pictures. Shapes on different lattices are never equivalent.

    \b
    polyzoo classify '##./.##' '.##/##.' '####'
    polyzoo classify pieces.txt --kind one-sided --count
    """
    if count_only and labels:
        raise InputError("--count and --labels are mutually exclusive")
    lattices: dict[str, Lattice] = {}  # by name, in order of first appearance

    forms = shape_io.read_shapes(sources, source_format, lattice).canonical(kind)

    def tabulate_forms(*names: str) -> Iterator[Columns]:
        """Yield batches, so that labels stream and memory grows only with the class count."""
        for batch_lattice, columns in forms.tabulate(names):
            lattices.setdefault(batch_lattice.name, batch_lattice)
            yield columns

    if labels:
        _print_labels(tabulate_forms("key"))
    elif count_only:
        class_counts = forms.count_distinct()
        lattices.update({lattice.name: lattice for lattice in class_counts})
        print(sum(class_counts.values()))
    else:
        _print_classes(*_count_classes(tabulate_forms("key", "given-name")), lattices)
    shape_io.print_kind_note(kind, lattices.values(), quiet)


def _print_labels(forms: Iterable[Columns]) -> None:
    labels: dict[str, int] = {}
    for batch in forms:
        lines = [f"{labels.setdefault(key, len(labels) + 1)}\n" for key in batch["key"]]
        sys.stdout.write("".join(lines))


def _count_classes(forms: Iterable[Columns]) -> tuple[dict[str, int], dict[str, str]]:
    """Return the size of each class and the joined names of its shapes, both by key."""
    counts: Counter[str] = Counter()
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for batch in forms:
        counts.update(batch["key"])
        if any(batch["given-name"]):
            for key, name in zip(batch["key"], batch["given-name"], strict=True):
                if name:
                    names[key][name] = None
    return counts, {key: ", ".join(class_names) for key, class_names in names.items()}


def _print_classes(
    counts: dict[str, int], names: dict[str, str], lattices: dict[str, Lattice]
) -> None:
    def build_entry(key: str) -> tuple[Shape, list[str]]:
        form = Shape.parse(key, "key", lattices[key.partition("_")[0]]).with_name(names.get(key))
        return form, [f"count: {counts[key]}", *gallery.build_caption(form)]

    if gallery.is_supported(next(iter(lattices.values()), None)):
        gallery.print_gallery(map(build_entry, counts))
        return
    comments = {key: f"\t# name: {name}" for key, name in names.items()}
    lines = (f"{key}\t{count}{comments.get(key, '')}\n" for key, count in counts.items())
    for batch in batched(lines, LINES_PER_WRITE, strict=False):
        sys.stdout.write("".join(batch))
