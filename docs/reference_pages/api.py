"""Renders the Python API reference from signatures and docstrings."""

import ast
import inspect
import re
from annotationlib import Format
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import polyzoo as pz
from reference_pages.docstrings import parse_items, parse_sections, render_docstring

MAX_SIGNATURE_WIDTH = 96
EXAMPLE_CRYSTAL = Path(__file__).parents[2] / "examples" / "fcc.vasp"
# Users get instances of these from other calls.
PRIVATE_CONSTRUCTORS = ("Shape", "Lattice", "Group", "CrystalGroup", "CountTable", "Picture")

INTRODUCTION = """\
# Python API

<!-- Generated from the docstrings by docs/generate.py. Edit those, not this page. -->

The public API is what this page lists, reached as `polyzoo.NAME` unless a class says otherwise.
Submodules, other attributes, and constructors that have no signature here are internal. The package
is typed, with [these aliases](#type-aliases). The examples assume:

```pycon
>>> import polyzoo as pz
```

`Polyforms`, `Colorings` and `Packings` are *families*: lazy sets of objects, in which those that a
symmetry maps to each other form one class. Iteration yields one member of each class, and
`x in family` tests any member of a class without a search.

A `path` of `"-"` is standard input or output. An output file is replaced only on success, never if
it is an input that would lose data, and is compressed if its name ends in `.gz`. Compressed input
is detected. `jobs`, `executor` and `progress` never change a result or its order. A NumPy array
with masked entries is rejected wherever an array is accepted."""


class Entry(NamedTuple):
    """A public class, function, method or property. `name` is qualified by its class."""

    name: str
    value: Any
    has_signature: bool


@cache
def build_instances() -> dict[str, object]:
    """Return an instance of each class that has public attributes, by the name of the class."""
    shape, group = pz.Shape.parse("##"), pz.Group.load("d6")
    crystal, packings = pz.Group.load(EXAMPLE_CRYSTAL), pz.Packings("2x1", "##")
    alloys = pz.Colorings(crystal, colors=["Cu", "Au"])
    instances = [
        *(shape, shape.lattice, shape.lattice.symmetries[0], pz.ShapeStream(), pz.classify([])),
        *(pz.Polyforms("hex", 2), pz.Polyforms("hex", 2).sample(1), pz.count_table("hex", 2)),
        *(group, group.layout, crystal, crystal.site_sets()[0], alloys, next(alloys.structures())),
        *(pz.DerivativeStructures(crystal, 1, colors=2), packings, packings.region),
        *(next(iter(packings)), pz.Piece("square", [(0, 0)]), pz.draw(shape)),
        alloys.palettes[0],
    ]
    return {type(instance).__name__: instance for instance in instances}


def list_classes() -> dict[str, type]:
    """Return the exported classes and those that they return, with the exceptions last."""
    exported = {name: value for name in pz.__all__ if inspect.isclass(value := getattr(pz, name))}
    classes = exported | {name: type(instance) for name, instance in build_instances().items()}
    names = sorted(classes, key=lambda name: (issubclass(classes[name], Exception), name))
    return {name: classes[name] for name in names}


def list_member_names(cls: type) -> list[str]:
    """Return the public names that polyzoo gives to `cls`, except those of a public base."""
    foreign = [base for base in cls.__mro__[1:] if not base.__module__.startswith("polyzoo")]
    public_bases = [base for base in cls.__mro__[1:] if base.__name__ in pz.__all__]
    names = set(dir(build_instances().get(cls.__name__, cls)))
    for base in foreign + public_bases:
        names -= set(dir(build_instances().get(base.__name__, base)))
    return sorted(name for name in names if not name.startswith("_"))


def list_entries() -> Iterator[Entry]:
    for name in pz.__all__:
        if not inspect.isclass(function := getattr(pz, name)):
            yield Entry(name, function, True)
    for name, cls in list_classes().items():
        is_constructed = name in pz.__all__ and name not in PRIVATE_CONSTRUCTORS
        yield Entry(name, cls, is_constructed and not issubclass(cls, Exception))
        for member_name in list_member_names(cls):
            member = getattr(cls, member_name, None)
            is_property = isinstance(member, property | cached_property)
            if is_property or inspect.isfunction(member) or inspect.ismethod(member):
                yield Entry(f"{name}.{member_name}", member, not is_property)


def get_signature(value: Any) -> inspect.Signature:
    signature = inspect.signature(value, annotation_format=Format.STRING)
    parameters = [p for p in signature.parameters.values() if p.name != "self"]
    result = signature.empty if inspect.isclass(value) else signature.return_annotation
    return signature.replace(parameters=parameters, return_annotation=result)


def render_entry(entry: Entry) -> str:
    blocks = [f"{'###' if '.' in entry.name else '##'} {entry.name}"]
    if entry.has_signature:
        prefix = f"{'class' if inspect.isclass(entry.value) else 'def'} {entry.name.split('.')[-1]}"
        parameters = get_signature(entry.value).format(
            max_width=MAX_SIGNATURE_WIDTH - len(prefix), quote_annotation_strings=False
        )
        is_static = "." in entry.name and "self" not in inspect.signature(entry.value).parameters
        decorator = "@staticmethod\n" if is_static else ""
        if inspect.isgeneratorfunction(getattr(entry.value, "__wrapped__", None)):
            decorator += "@contextmanager\n"
        blocks.append(f"```python\n{decorator}{prefix}{parameters}\n```")
    if inspect.isclass(entry.value):
        bases = [base.__name__ for base in entry.value.__bases__]
        if issubclass(entry.value, Exception) or set(bases) & set(pz.__all__):
            blocks.append(f"A subclass of `{'` and `'.join(bases)}`.")
        if entry.name not in pz.__all__:
            blocks.append("Other calls return this class; the package does not export its name.")
    omitted = () if entry.has_signature else ("Args",)
    return "\n\n".join([*blocks, render_docstring(inspect.getdoc(entry.value) or "", omitted)])


def render_entries(entries: list[Entry]) -> Iterator[str]:
    """Render each entry. A method that several classes inherit is described once."""
    first_names: dict[int, str] = {}
    for entry in entries:
        first_name = first_names.setdefault(id(entry.value), entry.name)
        if first_name == entry.name:
            yield render_entry(entry)
        else:
            anchor = first_name.lower().replace(".", "")
            yield f"### {entry.name}\n\nAs [{first_name}](#{anchor})."


def render_type_aliases(text: str) -> str:
    """Return a section with the definition of each type alias that `text` uses, directly or not."""
    definitions = defaultdict(set)
    for path in Path(pz.__file__).parent.rglob("*.py"):
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            match node:
                case ast.TypeAlias(ast.Name(name), value=value) | ast.Assign(
                    [ast.Name(name)], ast.BinOp() | ast.Subscript() as value
                ) if not name.isupper():
                    definitions[name].add(ast.unparse(value))
    # A name with several definitions has different meanings in different packages.
    aliases = {name: values.pop() for name, values in definitions.items() if len(values) == 1}
    pending = re.findall(r"\w+", " ".join(re.findall(r"(?s)```python.*?```", text)))
    lines = {}
    for name in pending:
        if name in aliases and name not in lines and name not in list_classes():
            lines[name] = f"type {name} = {aliases[name]}"
            pending += re.findall(r"\w+", aliases[name])
    return "\n".join(["## Type aliases\n\n```python", *sorted(lines.values()), "```"])


def render_page() -> str:
    entries = list(list_entries())
    links = {
        title: ", ".join(
            f"[{entry.name}](#{entry.name.lower()})"
            for entry in entries
            if "." not in entry.name and inspect.isclass(entry.value) == (title == "Classes")
        )
        for title in ("Functions", "Classes")
    }
    contents = [f"**{title}:** {text}" for title, text in links.items()]
    body = "\n\n".join(render_entries(entries))
    return "\n\n".join([INTRODUCTION, *contents, body, render_type_aliases(body)]) + "\n"


def find_omissions() -> Iterator[str]:
    """Yield a line for each parameter, result, attribute or example that lacks documentation."""
    entries = {entry.name: entry for entry in list_entries()}
    for name, value, has_signature in entries.values():
        sections = dict(parse_sections(inspect.getdoc(value) or ""))
        documented = {
            title: {
                n.lstrip("*") for names, _ in parse_items(sections.get(title, "")) for n in names
            }
            for title in ("Args", "Attributes")
        }
        missing = [] if sections else ["a docstring"]
        if has_signature:
            signature = get_signature(value)
            missing += sorted(signature.parameters.keys() - documented["Args"])
            if unknown := documented["Args"] - {"", *signature.parameters}:
                yield f"{name} documents parameters that it lacks: {', '.join(sorted(unknown))}"
            has_result = signature.return_annotation not in (signature.empty, "None")
            if has_result and sections.keys().isdisjoint({"Returns", "Yields"}):
                missing.append("Returns")
        if inspect.isclass(value):
            attributes = {x for x in list_member_names(value) if f"{name}.{x}" not in entries}
            missing += sorted(attributes - documented["Attributes"])
        if (has_signature or inspect.isclass(value)) and ">>>" not in sections.get("Examples", ""):
            missing.append("Examples")
        if missing:
            yield f"{name} does not document: {', '.join(missing)}"
