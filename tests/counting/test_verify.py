"""A verification run shares no work with the primary run, and any difference is an error."""

from typing import override

import pytest
from runs import (
    JOBS,
    STORED_JOBS,
    LimitedExecutor,
    PolyominoJob,
    UnitLimitError,
    edit_checkpoint,
    load_checkpoint,
    parse_last_column,
    run_process,
)

import polyzoo as pz
from polyzoo.counting import engines
from polyzoo.counting.engines import RunConfig
from polyzoo.execution.units import WorkResult, WorkUnit
from polyzoo.polyforms.engines.catalog import ENGINES
from polyzoo.polyforms.engines.transfer_matrix.tasks import PolyformTransferMatrixTask
from polyzoo.polyforms.request import PolyformCountRequest
from polyzoo.polyforms.shape_filter import ShapeFilter

SMALL_JOBS = JOBS | {name: PolyominoJob(name, 10, job.where) for name, job in STORED_JOBS.items()}

# A preamble that makes `growth` overcount size 9 by a multiple of 8, so counts stay integers.
FAULTY_GROWTH = """
from polyzoo.polyforms.engines.growth.tasks import GrowthTask
run_unit = GrowthTask.run_unit
def run_faulty_unit(task, state):
    sums, states, work = run_unit(task, state)
    return {(9,): 8} if state is None and task.name == "growth fixed" else sums, states, work
GrowthTask.run_unit = run_faulty_unit
"""


@pytest.fixture(params=["another engine", "the same engine"])
def same_engine(request, monkeypatch):
    """Whether the primary engine verifies itself, as at sizes that no other engine reaches."""
    if request.param == "the same engine":
        monkeypatch.setattr(engines, "select_verification_engine", lambda _, __, primary: primary)
    return request.param == "the same engine"


@pytest.mark.parametrize("engine", SMALL_JOBS)
def test_the_verification_run_has_different_tasks(engine, same_engine, tmp_path):
    job, path = SMALL_JOBS[engine], tmp_path / "count.ckpt"
    assert job.count_with_api(verify=True, checkpoint=path) == job.expected_counts
    primary, verification = load_checkpoint(path)["routes"]
    assert sorted(primary["counts"]) == sorted(verification["counts"])
    assert (primary["engine"] == verification["engine"]) == same_engine
    assert primary["tasks"] != verification["tasks"]


@pytest.mark.parametrize("engine", SMALL_JOBS)
def test_a_transient_fault_is_detected(engine, same_engine, monkeypatch):
    """Multiply the first non-zero result by 17, which keeps the counts integers."""
    job, original_run, faults = SMALL_JOBS[engine], WorkUnit.run, []

    class FaultyExecutor(LimitedExecutor):
        @override
        def submit(self, *call):
            with monkeypatch.context() as patch:
                patch.setattr(WorkUnit, "run", run_with_fault)
                return super().submit(*call)

    def run_with_fault(unit):
        work_result = original_run(unit)
        if faults or not any(work_result.result.values()):
            return work_result
        faults.append(unit)
        return WorkResult(
            {key: 17 * count for key, count in work_result.result.items()},
            work_result.remaining_units,
            work_result.work,
        )

    assert job.count_with_api(executor=FaultyExecutor(), jobs=1) != job.expected_counts
    faults.clear()
    with pytest.raises(pz.PolyzooError, match="in the verification run"):
        job.count_with_api(executor=FaultyExecutor(), jobs=1, verify=True)


def test_the_command_reports_the_verification_engine(cli):
    result = cli(*SMALL_JOBS["growth"].arguments, "--verify")
    assert parse_last_column(result.stdout) == SMALL_JOBS["growth"].expected_counts
    assert "engine: growth, verified by search" in result.stderr
    assert (
        "verified by an independent run" in cli("count", "cube", 5, "--by=holes", "--verify").stderr
    )


def test_both_runs_start_in_a_box_that_every_shape_fits(monkeypatch):
    """The verification run must not span the full width of the box, which exceeds the kernel."""
    monkeypatch.setattr("polyzoo.polyforms.engines.transfer_matrix.tasks.UNIT_WORK_BUDGET", 1)
    request = PolyformCountRequest(
        (ShapeFilter.from_arguments("square", range(1, 34), "fixed", (33, 33)),)
    )
    primary = engines.select_fastest_engine(ENGINES, request)
    verification = engines.select_verification_engine(ENGINES, request, primary)
    terms = [
        *primary.build_terms(request, RunConfig()),
        *verification.build_terms(request, RunConfig(is_verification=True)),
    ]
    transfer_tasks = [
        term.task for term in terms if isinstance(term.task, PolyformTransferMatrixTask)
    ]
    assert sum(WorkUnit(task).run().work for task in transfer_tasks) > 0


def test_runs_that_differ_print_no_counts(tmp_path):
    status, stdout, stderr = run_process(
        tmp_path, ["count", "square", 10, "--engine=growth", "--verify"], FAULTY_GROWTH
    )
    assert (status, stdout) == (1, "")
    assert stderr == (
        "polyzoo: error: the free count of size 9 is 1286, and in the verification run 1285;"
        " this indicates a bug or a hardware fault\n"
    )


def test_a_later_verification_run_is_resumable(tmp_path):
    job, path, executor = PolyominoJob("search", 13), tmp_path / "count.ckpt", LimitedExecutor()
    job.count_with_api(checkpoint=path)
    with pytest.raises(UnitLimitError):
        job.count_with_api(checkpoint=path, verify=True, executor=LimitedExecutor(5), jobs=1)
    assert job.count_with_api(checkpoint=path, executor=LimitedExecutor(0)) == job.expected_counts
    initial_work = sum(
        task["work"] for task in load_checkpoint(path)["routes"][1]["tasks"].values()
    )
    assert (
        job.count_with_api(checkpoint=path, verify=True, executor=executor, jobs=1)
        == job.expected_counts
    )
    final_work = sum(task["work"] for task in load_checkpoint(path)["routes"][1]["tasks"].values())
    assert 0 < executor.work == final_work - initial_work < final_work


def test_merge_compares_the_runs_of_the_parts(cli, cli_error, tmp_path):
    part = [*SMALL_JOBS["growth"].arguments, "--checkpoint"]
    cli(*part, 1, "--part=1/2", "--verify")
    cli(*part, 2, "--part=2/2")
    assert "verified" not in cli("merge", 1, 2).stderr
    cli(*part, 2, "--part=2/2", "--verify")
    assert "verified by search" in cli("merge", 1, 2).stderr

    with edit_checkpoint(tmp_path / "1") as data:
        data["routes"][1]["counts"][0][3] += 8
    result = cli("merge", 1, 2, status=1)
    assert not result.stdout and "in the verification run" in result.stderr

    with edit_checkpoint(tmp_path / "1") as data:
        data["routes"][1]["counts"] = None
    assert "again with --verify" in cli_error("merge", 1, 2)


def test_a_fractional_count_is_detected_without_verification(tmp_path):
    preamble = FAULTY_GROWTH.replace(": 8}", ": 1}")
    status, stdout, stderr = run_process(tmp_path, SMALL_JOBS["growth"].arguments, preamble)
    assert (status, stdout) == (1, "")
    assert "size 9 is 10281/8" in stderr


def test_a_part_needs_a_checkpoint_to_be_verified(cli_error):
    assert "--checkpoint" in cli_error("count", "square", 9, "--part", "1/2", "--verify")
