"""Helpers for the tests of readers: temporary input files, and captured warnings."""

import warnings
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

SAMPLES = Path(__file__).with_name("samples")


@contextmanager
def write_temporary_file(data, name="input"):
    with TemporaryDirectory() as directory:
        path = Path(directory, name)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        yield path


@contextmanager
def capture_warnings():
    """Yield a list that holds the message of each warning after the block has ended."""
    messages = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield messages
    messages.extend(str(warning.message) for warning in caught)
