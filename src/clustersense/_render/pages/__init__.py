"""Each result laid out as blocks: `brief` for a terminal, `full` for a page."""

from types import ModuleType

from clustersense._assign.assign import Assignment
from clustersense._evaluate.compare import Comparison
from clustersense._evaluate.evaluate import Evaluation
from clustersense._explain.result import Explanation
from clustersense._render.blocks import Block
from clustersense._render.pages import assign as new_rows
from clustersense._render.pages import check_structure as natural_groups
from clustersense._render.pages import choose_k as number_of_clusters
from clustersense._render.pages import compare as agreement
from clustersense._render.pages import evaluate as scores
from clustersense._render.pages import explain as clusters
from clustersense._render.pages import report as overview
from clustersense._render.pages import segment as segments
from clustersense._render.pages import stability as resamples
from clustersense._render.pages import tune as leaderboard
from clustersense._render.pages.common import warning_list
from clustersense._report.report import Report
from clustersense._results.result import Result
from clustersense._segment.segment import Segmentation
from clustersense._segment.tune import Tuning
from clustersense._validate.check_structure import Structure
from clustersense._validate.choose_k import Choice
from clustersense._validate.stability import Stability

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
