"""Wrote 2979c55/, when it was run in that folder by the first release (commit 2979c55).

It uses that release's insides, and runs on no other. Users have such files: never write them anew.
"""

import contextlib
import io
import json
import pickle
from pathlib import Path

from polyzoo.jobs.ledger import Ledger
from polyzoo.polyforms.sweep import tasks

import polyzoo as pz
from polyzoo.cli.main import polyzoo

# The arguments of `polyzoo count`. Each is stored finished, and stopped halfway.
COUNTS = {
    "search": "square 14 --engine search",
    "search-tally": "square 14 --kind free --by holes --engine search",
    "search-filter": "cube 10 --kind one-sided --box 3x4x4 --where cycles=1.. --by chiral",
    "growth": "cube 11 --engine growth",
    "symmetric": "square 18 --kind free --where order=2.. --by symmetry --engine symmetric",
    "symmetric-solid": "cube 9 --kind free --where order=4.. --engine symmetric",
    "sweep": "hex 11 --engine sweep",
    "sweep-verified": "hex 12 --kind fixed --engine sweep --verify",
    "sweep-box": "square 14 --box 4x6 --engine sweep",
    "sweep-box-verified": "square 30 --box 5x7 --kind fixed --engine sweep --verify",
    "sweep-roomy-box": "square 8 --box 9x9 --kind free --engine sweep",
    "sweep-rows": "trihexagonal 11 --kind fixed --engine sweep",
    "sweep-own-lattice": "honeycomb.toml 14 --engine sweep",
    "grid": "grid.toml 8 --kind free --where symmetry=d1-axis",
    "grid-turned": "grid-turned.toml 8 --kind free --where symmetry=d1-axis",
}
# These are stored in two parts too.
IN_PARTS = ["search-tally", "growth", "symmetric", "sweep", "sweep-box", "sweep-own-lattice"]
LATTICES = ["square", "cube", "kite", "brick.toml", "pairs.toml", "honeycomb.toml"]
COLORINGS = {
    "cube:faces": {"colors": 3},
    "necklace:7": {"content": [3, 2, 2]},
    "board:3x3": {"content": [1, 6, 2]},
    "dodecahedron:faces": {"content": [8, 4]},
}


def count(arguments, path, stop=None):
    """The table that is printed, and the work of each unit. `stop` is Ctrl-C after some work."""
    enter, works = Ledger.enter, []

    def entering(ledger, unit, outcome):
        enter(ledger, unit, outcome)
        works.append(outcome.work)
        begun = any(each.state is not None for each in ledger.pending)
        if stop is not None and sum(works) >= stop and (begun or stop == 0):
            raise KeyboardInterrupt

    Ledger.enter = entering
    line = f"count {arguments} --checkpoint {path} --jobs 1 --quiet --format csv"
    with contextlib.redirect_stdout(io.StringIO()) as table, contextlib.suppress(SystemExit):
        polyzoo.main(line.split())
    Ledger.enter = enter
    return table.getvalue(), works


def count_and_stop(arguments, name):
    """Stops as late as it can, up to two thirds of the way."""
    table, works = count(arguments, f"{name}.ckpt")
    stopped = Path(f"{name}-stopped.ckpt")
    for share in (2 / 3, 1 / 3, 0):
        stopped.unlink(missing_ok=True)
        if not count(arguments, stopped, share * sum(works))[0]:
            return table
    raise RuntimeError(f"{name} is too short to stop")


def write_checkpoints():
    tasks.BUDGET = 200  # so that a small strip takes several units
    printed = {}
    for name, arguments in COUNTS.items():
        printed[name] = {"arguments": arguments, "table": count_and_stop(arguments, name)}
        if name in IN_PARTS:
            count(f"{arguments} --part 1/2", f"{name}-1-of-2.ckpt")
            count_and_stop(f"{arguments} --part 2/2", f"{name}-2-of-2")
    return printed


def write_shapes():
    shapes = {}
    for lattice in LATTICES:
        shapes[lattice] = list(pz.Polyforms(lattice, 4, "one-sided"))[-3:]
    Path("shapes.pickle").write_bytes(pickle.dumps(shapes))
    return {
        lattice: {each.key: json.dumps(each.cells) for each in some}
        for lattice, some in shapes.items()
    }


def write_groups():
    groups = {
        "solid": pz.Group.load("cube:faces", "full"),
        "board": pz.Group.load("board:2x3"),
        "points": pz.Group.from_points([(0, 0), (2, 0), (2, 1), (0, 1)], "CNCN"),
        "generators": pz.Group.from_generators([[1, 2, 0, 3], "(1,2)(3,4)"]),
    }
    families = {name: pz.Colorings(name, **options) for name, options in COLORINGS.items()}
    Path("groups.pickle").write_bytes(pickle.dumps((groups, families)))


def write_colorings():
    return {
        group: {
            "options": options,
            "rows": " ".join("".join(map(str, row)) for row in pz.Colorings(group, **options)),
        }
        for group, options in COLORINGS.items()
    }


if __name__ == "__main__":
    write_groups()
    index = {"counts": write_checkpoints(), "keys": write_shapes(), "colorings": write_colorings()}
    Path("index.json").write_text(json.dumps(index, indent=1) + "\n")
