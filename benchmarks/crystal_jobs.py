"""The crystal jobs, on the files that the tests use."""

from pathlib import Path

from job import Job, build_command

CRYSTALS = Path(__file__).parent.parent / "tests" / "crystals"


def make_listing_job(name: str, file: str, options: str, lines: int, target: float) -> Job:
    command = [*build_command("colorings list"), str(CRYSTALS / file), *options.split()]
    title = f"list {file} {options.partition(' --charges')[0]}"
    return Job(name, title, [*command, "--quiet", "--jobs", "1"], lines, target, counts_lines=True)


CHARGES = "--charges Ca=2,Al=3,Si=4,O=-2"
LINES_PER_STRUCTURE = 2 + 64

JOBS = [
    make_listing_job("X1", "PbSnTe.cif", "--supercell 2x2x2", 404_582, 0.6),
    make_listing_job("X2", "gehlenite.cif", f"--supercell 2x2x2 --lowest 20 {CHARGES}", 20, 2),
    make_listing_job("X3", "fcc.vasp", "--index 1..16 --colors Cu=Cu,Au", 163_373, 0.8),
    make_listing_job(
        "X4",
        "PbSnTe.cif",
        "--supercell 2x2x2 --content Pb1=Pb:24,Sn:8 --format xyz",
        8_043 * LINES_PER_STRUCTURE,
        0.6,
    ),
]
