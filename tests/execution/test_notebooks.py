"""Output and progress in a real Jupyter kernel, whose streams are not files."""

from typing import override

import nbclient
import nbformat
import pytest

CELLS = {
    "setup": """
import sys
sys.modules["ipywidgets"] = None  # as if it were not installed
import polyzoo as pz
from polyzoo.execution import progress, progress_bar
from polyzoo.counting.count_state import CountState
""",
    "keys": "pz.write_shapes(pz.Polyforms('square', 3), '-', 'key')",
    "rows": "pz.Colorings('necklace:2', colors=2).write('-')",
    "bar": """
progress.START_DELAY, shown = 0, []
show, record_result = progress_bar.NotebookBar.show, CountState.record_result
def show_and_record(bar, fraction, status):
    show(bar, fraction, status)
    shown.append(fraction)
def record_and_abort(*arguments):
    record_result(*arguments)
    if any(shown):
        raise TimeoutError
progress_bar.NotebookBar.show, CountState.record_result = show_and_record, record_and_abort
try:
    pz.counts("square", 22, engine="search", progress=True, jobs=1)
except TimeoutError:
    pass
""",
}


class RecordingClient(nbclient.NotebookClient):
    """Records every state of an output that is updated in place."""

    @override
    def process_message(self, message, cell, index):
        if message["msg_type"] in ("display_data", "update_display_data"):
            cell.metadata.setdefault("shown", []).append(message["content"]["data"])
        return super().process_message(message, cell, index)


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, CELLS.values())])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(tmp_path_factory.mktemp("ipython")))
        RecordingClient(notebook, timeout=60, kernel_name="python3").execute()
    return dict(zip(CELLS, notebook.cells, strict=True))


@pytest.mark.parametrize(
    ("name", "text"), [("keys", "square_7\nsquare_b\n"), ("rows", "1 1\n1 2\n2 2\n")]
)
def test_a_dash_writes_to_the_cell(name, text, cells):
    assert {output.name for output in cells[name].outputs} == {"stdout"}
    stdout = "".join(output.text for output in cells[name].outputs)
    assert sorted(stdout.splitlines()) == text.splitlines()


def test_a_bar_is_displayed_without_widgets_and_removed(cells):
    *_, bar, last = cells["bar"].metadata["shown"]
    assert "counting <progress value=" in bar["text/html"] and " left" in bar["text/plain"]
    assert last == {"text/plain": ""}
    assert [output.output_type for output in cells["bar"].outputs] == ["display_data"]
