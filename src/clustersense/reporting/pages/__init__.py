"""Each result laid out as blocks: `brief` for a terminal, `full` for a page."""

from types import ModuleType

from clustersense.evaluation.comparison import Comparison
from clustersense.evaluation.scoring import Evaluation
from clustersense.explanation.result import Explanation
from clustersense.reporting.blocks import Block
from clustersense.reporting.pages import (
    agreement,
    clusters,
    leaderboard,
    natural_groups,
    new_rows,
    number_of_clusters,
    overview,
    resamples,
    scores,
    segments,
)
from clustersense.reporting.pages.common import warning_list
from clustersense.results import Result
from clustersense.search.natural import Segmentation
from clustersense.search.tuning import Tuning
from clustersense.summary.building import Report
from clustersense.tracking.assigning import Assignment
from clustersense.validation.choosing import Choice
from clustersense.validation.resampling import Stability
from clustersense.validation.structure import Structure

_LAYOUTS: dict[type[Result], ModuleType] = {
    Assignment: new_rows,
    Comparison: agreement,
    Evaluation: scores,
    Explanation: clusters,
    Report: overview,
    Choice: number_of_clusters,
    Stability: resamples,
    Segmentation: segments,
    Tuning: leaderboard,
    Structure: natural_groups,
}


def brief(result: Result) -> list[Block]:
    return list(_LAYOUTS[type(result)].brief(result))


def full(result: Result) -> list[Block]:
    return list(_LAYOUTS[type(result)].full(result))


def warnings_of(result: Result) -> list[Block]:
    """A report has a place of its own for them."""
    return [] if isinstance(result, Report) else warning_list(result.warnings)
