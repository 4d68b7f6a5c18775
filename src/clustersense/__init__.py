"""Is this clustering any good, how many clusters are there, and what makes each one distinct?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clustersense.errors import InputError as InputError

if TYPE_CHECKING:
    from clustersense import metrics as metrics
    from clustersense.data.files import DataFile as DataFile
    from clustersense.data.label_files import LabelFile as LabelFile
    from clustersense.evaluation.comparison import compare as compare
    from clustersense.evaluation.scoring import evaluate as evaluate
    from clustersense.explanation.explaining import explain as explain
    from clustersense.search.estimator import Segmenter as Segmenter
    from clustersense.search.natural import segment as segment
    from clustersense.search.tuning import tune as tune
    from clustersense.summary.building import report as report
    from clustersense.tracking.assigning import assign as assign
    from clustersense.tracking.segments import Segments as Segments
    from clustersense.validation.choosing import choose_k as choose_k
    from clustersense.validation.resampling import stability as stability
    from clustersense.validation.structure import check_structure as check_structure

__version__ = "0.1.0"

# Each name is imported on first use, so that `import clustersense` loads nothing heavy.
_HOMES = {
    "DataFile": "data.files",
    "LabelFile": "data.label_files",
    "Segmenter": "search.estimator",
    "Segments": "tracking.segments",
    "assign": "tracking.assigning",
    "check_structure": "validation.structure",
    "choose_k": "validation.choosing",
    "compare": "evaluation.comparison",
    "evaluate": "evaluation.scoring",
    "explain": "explanation.explaining",
    "report": "summary.building",
    "segment": "search.natural",
    "stability": "validation.resampling",
    "tune": "search.tuning",
}
__all__ = ["InputError", "metrics"]
__all__ += list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "metrics":
        return import_module("clustersense.metrics")
    if name not in _HOMES:
        raise AttributeError(f"module 'clustersense' has no attribute {name!r}")
    return getattr(import_module(f"clustersense.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
