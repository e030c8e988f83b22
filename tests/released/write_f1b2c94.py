"""Wrote f1b2c94/, when that release ran it in that directory.

It patches internals of that release, and runs on no other. Never regenerate the files.
"""

import contextlib
import io
import json
import pickle
import shlex
import shutil
import warnings
from pathlib import Path

from polyzoo.jobs import exchange_files
from polyzoo.jobs.ledger import Ledger
from polyzoo.packings.engines.search import tasks as exact_cover_tasks
from polyzoo.packings.engines.sweep import tasks as packing_transfer_tasks
from polyzoo.polyforms.engines.sweep import tasks as polyform_transfer_tasks

import polyzoo as pz
from polyzoo.cli.main import polyzoo
from polyzoo.colorings import listing

CRYSTALS = Path(__file__).parents[1] / "crystals"

# Counts that take a single work unit. Each is stored finished.
SHORT_COUNTS = {
    "colorings-formula": "colorings count cube:faces --colors 6",
    "colorings-sets": "colorings count board:3x3 --colors 5=a,b,c --content 1+3+7+9=x:2,y:2",
    "colorings-order": "colorings count board:4x4 --colors 2 --where order=2..",
    "colorings-sweep": "colorings count dodecahedron:faces --colors 4 --avoid same",
    "colorings-crystal": "colorings count gehlenite.cif --supercell 2x2x2",
    "colorings-slab": "colorings count MoS2.vasp --supercell 3x3x1 --content S=Se:3,S:rest",
    "colorings-ice": "colorings count ice.cif --avoid H,H --reach 1",
}
# Each of these is stored finished, interrupted, and in two parts of which one is interrupted.
LONG_COUNTS = {
    "colorings-listing": "colorings count board:4x4 --content 8,5,3 --engine listing",
    "colorings-avoid": "colorings count torus:4x4 --colors 4 --avoid 1,1 --avoid 2,3"
    " --engine listing",
    "colorings-interchangeable": "colorings count necklace:12 --colors 3 --interchangeable"
    " --engine listing",
    "colorings-crystal-listing": "colorings count gehlenite.cif --supercell 2x2x1 --engine listing",
    "packings-search": "packings count 5x12 pentominoes --engine search",
    "packings-sweep": "packings count 6x6 '##' --copies any --engine sweep",
    "packings-gaps": "packings count 3x4 trominoes --copies 0..2 --gaps --engine sweep",
    "packings-no-flip": "packings count 6x6 L4 T4 --copies any --no-flip --engine search",
    "packings-sticks": "packings count parallelogram:3x3 stick_3 stick_a --copies any",
    "packings-verified": "packings count 3x3x3 soma --verify",
    "polyforms-sweep": "count square 16 --engine sweep",
    "polyforms-sweep-box": "count square 20 --box 4x6 --engine sweep",
    "polyforms-sweep-tally": "count square 12 --kind free --by holes --engine sweep",
    "polyforms-growth": "count cube 11 --engine growth",
    "polyforms-search": "count hex 11 --kind free --where holes=0 --engine search",
    "polyforms-symmetric": "count square 18 --kind free --where order=2.. --engine symmetric",
}
EXCHANGE_COUNT = "count square 19 --kind fixed --engine sweep"
OUTPUTS = [
    "packings list 20x3 pentominoes -o pentominoes.txt",
    "packings list 20x3 pentominoes -o pentominoes.jsonl",
    "packings list 3x3x3 soma --limit 2 -o soma.txt",
    "packings list '###/#??' '##' --copies any -o gaps.txt",
    "packings list '###/#??' '##' --copies any -o gaps.jsonl",
    "colorings list gehlenite.cif --format poscar -o poscar/",
    "colorings list gehlenite.cif --format cif -o cif/",
    "colorings list gehlenite.cif --format xyz -o xyz/",
    *(
        f"colorings list fcc.vasp --supercell 1x1x3 --content Cu=Fe2+:2,Fe3+:1 -o ions.{extension}"
        for extension in ("vasp", "cif", "xyz")
    ),
]


def run_command(command):
    with contextlib.redirect_stdout(io.StringIO()) as stdout, contextlib.suppress(SystemExit):
        polyzoo.main(shlex.split(command))
    return stdout.getvalue()


def run_count(command, path, max_units=None):
    """Return the printed table and the number of work units. Interrupt after `max_units`."""
    record_result, units = Ledger.enter, []

    def record_and_interrupt(ledger, unit, outcome):
        record_result(ledger, unit, outcome)
        units.append(unit)
        if len(units) == max_units:
            raise KeyboardInterrupt

    Ledger.enter = record_and_interrupt
    try:
        options = f"--checkpoint {path} --jobs 1 --quiet --format csv"
        return run_command(f"{command} {options}"), len(units)
    finally:
        Ledger.enter = record_result


def write_finished_and_interrupted(command, name):
    table, unit_count = run_count(command, f"{name}.ckpt")
    assert table
    assert not run_count(command, f"{name}-stopped.ckpt", max(1, unit_count // 2))[0]
    return table


def write_exchange():
    """Each of two parts runs until it has to wait for the other, twice."""
    exchange_files.PATIENCE = 0
    for index in (1, 2, 1, 2):
        with warnings.catch_warnings(action="error"), contextlib.suppress(pz.PolyzooWarning):
            sharing = {"part": (index, 2), "exchange": "exchange"}
            checkpoint = f"exchange-{index}-of-2.ckpt"
            pz.counts("square", 19, "fixed", engine="sweep", checkpoint=checkpoint, **sharing)
    return {"command": EXCHANGE_COUNT, "table": run_command(f"{EXCHANGE_COUNT} --format csv")}


def write_checkpoints():
    listing.BATCH_BYTES = 2000
    exact_cover_tasks.UNIT_WORK, packing_transfer_tasks.UNIT_WORK = 100_000, 50
    polyform_transfer_tasks.BUDGET = 200
    counts = {}
    for name, command in SHORT_COUNTS.items():
        counts[name] = {"command": command, "table": run_count(command, f"{name}.ckpt")[0]}
    for name, command in LONG_COUNTS.items():
        counts[name] = {"command": command, "table": write_finished_and_interrupted(command, name)}
        run_count(f"{command} --part 1/2", f"{name}-1-of-2.ckpt")
        run_count(f"{command} --part 2/2", f"{name}-2-of-2-stopped.ckpt", 1)
    return counts


def write_packings():
    packings = {
        "pentominoes": list(pz.Packings("20x3", "pentominoes")),
        "gaps": list(pz.Packings("###/#??", "##", copies="any")),
    }
    Path("packings.pickle").write_bytes(pickle.dumps(packings))


if __name__ == "__main__":
    for crystal in ("gehlenite.cif", "MoS2.vasp", "ice.cif", "fcc.vasp"):
        shutil.copy(CRYSTALS / crystal, crystal)
    for output_command in OUTPUTS:
        run_command(output_command)
    write_packings()
    index = {"exchange": write_exchange(), "counts": write_checkpoints()}
    Path("index.json").write_text(json.dumps(index, indent=1) + "\n")
