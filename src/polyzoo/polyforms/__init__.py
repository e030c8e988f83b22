"""The polyform family, and the engines that count, list and sample it."""

from polyzoo.polyforms.counting import count_table, counts
from polyzoo.polyforms.family import Polyforms

__all__ = ["Polyforms", "count_table", "counts"]
