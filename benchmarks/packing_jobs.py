"""The packing jobs."""

from job import Job, build_command

BEDLAM = (
    "cube_558 cube_549 cube_3e cube_l3 cube_9c1 cube_5e cube_9k02 cube_5p cube_9812 cube_9421"
    " cube_p9 cube_b8g cube_922"
)


def make_count_job(name: str, title: str, arguments: str, free: int, target: float) -> Job:
    """Print one kind, so that it is the answer. The other kinds would add no cost."""
    command = build_command(f"packings count {arguments} --kind free -q --jobs 1")
    return Job(name, f"packings count {title}", command, free, target)


JOBS = [
    make_count_job("P1", "6x10 pentominoes", "6x10 pentominoes", 2_339, 0.15),
    make_count_job("P2", "3x4x5 pentominoes", "3x4x5 pentominoes", 3_940, 2),
    make_count_job("P3", "4x4x4, the Bedlam cube", f"4x4x4 {BEDLAM}", 19_186, 6),
    make_count_job("P4", "12x12 dominoes", "12x12 ## --copies any", 6_632_560_613_086_062, 1),
]
