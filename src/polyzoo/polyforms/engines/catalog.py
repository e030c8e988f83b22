"""The registry of polyform engines."""

from polyzoo.polyforms.engines.base import EnumeratingEngine, PolyformEngine
from polyzoo.polyforms.engines.growth.engine import GrowthEngine
from polyzoo.polyforms.engines.search.engine import PolyformSearchEngine
from polyzoo.polyforms.engines.symmetric.engine import SymmetricEngine
from polyzoo.polyforms.engines.transfer_matrix.engine import PolyformTransferMatrixEngine
from polyzoo.polyforms.shape_filter import ShapeFilter

ENGINES: list[PolyformEngine] = [
    PolyformSearchEngine(),
    GrowthEngine(),
    SymmetricEngine(),
    PolyformTransferMatrixEngine(),
]


def select_enumerating_engine(shape_filter: ShapeFilter) -> EnumeratingEngine:
    """Return the engine that can list `shape_filter` with the fewest estimated visits."""
    enumerating_engines = [engine for engine in ENGINES if isinstance(engine, EnumeratingEngine)]
    supported_engines = [engine for engine in enumerating_engines if engine.can_list(shape_filter)]
    return min(supported_engines, key=lambda engine: engine.estimate_visits(shape_filter))
