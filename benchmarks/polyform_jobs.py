"""The polyform jobs."""

from job import Job, build_command


def make_listing_job(name: str, arguments: str, answer: int, target: float) -> Job:
    command = build_command(f"list {arguments} -q --jobs 1")
    return Job(name, f"list {arguments}", command, answer, target, counts_lines=True)


def make_count_job(name: str, arguments: str, answer: int, target: float) -> Job:
    return Job(
        name, f"count {arguments}", build_command(f"count {arguments} -q --jobs 1"), answer, target
    )


JOBS = [
    make_listing_job("L1", "square 15 --kind one-sided", 6_849_777, 0.2),
    make_listing_job("L2", "cube 11", 1_279_537, 0.22),
    make_listing_job("L3", "kite 12", 120_815, 0.06),
    make_listing_job("L4", "hex 14 --where holes=0 --format bec", 15_367_577, 0.7),
    make_count_job("C1", "square 30 --kind fixed", 18_946_775_782_611_174, 0.8),
    make_count_job("C2", "square 30", 18_946_775_782_611_174, 1.2),
    make_count_job("C3", "cube 14 --kind one-sided", 1_039_496_297, 1.0),
]
