"""The jobs that read a file of shapes: the keys of all free polyominoes of 14 cells."""

from tempfile import TemporaryDirectory

from job import Job, build_command

SHAPE_COUNT = 901_971

TEMPORARY_DIRECTORY = TemporaryDirectory()  # removed when the benchmark ends
KEYS_PATH = f"{TEMPORARY_DIRECTORY.name}/square-14.keys"


def make_file_job(name: str, arguments: str, answer: int, target: float, counts_lines: bool) -> Job:
    return Job(
        name,
        f"{arguments}, of list square 14",
        [*build_command(arguments), KEYS_PATH],
        answer,
        target,
        counts_lines=counts_lines,
        setup_command=[*build_command("list square 14 -q -o"), KEYS_PATH],
    )


JOBS = [
    make_file_job("F1", "convert --format json", SHAPE_COUNT, 1.0, counts_lines=True),
    make_file_job("F2", "classify --count", SHAPE_COUNT, 0.8, counts_lines=False),
    make_file_job(
        "F3", "info --format csv", SHAPE_COUNT + 1, 3.0, counts_lines=True
    ),  # with its header
]
