"""The jobs that draw random polyforms."""

from job import Job, build_command


def make_sampling_job(name: str, arguments: str, number: int, target: float) -> Job:
    arguments = f"sample {arguments} --number {number}"
    command = build_command(f"{arguments} --seed 1 -q --jobs 1")
    return Job(name, arguments, command, number, target, counts_lines=True)


JOBS = [
    make_sampling_job("R1", "square 28", 4_000, 20),
    make_sampling_job("R2", "square 1000", 10, 20),
]
