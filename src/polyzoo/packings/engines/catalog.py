"""The engines that count packings."""

from polyzoo.counting.engines import Engine
from polyzoo.packings.engines.exact_cover.engine import ExactCoverEngine
from polyzoo.packings.engines.transfer_matrix.engine import PackingTransferMatrixEngine
from polyzoo.packings.request import PackingCountRequest

ENGINES: list[Engine[PackingCountRequest]] = [ExactCoverEngine(), PackingTransferMatrixEngine()]
