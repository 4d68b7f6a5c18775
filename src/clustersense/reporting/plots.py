"""The figure that each result's `.plot()` returns."""

from typing import TYPE_CHECKING

from clustersense.evaluation.comparison import Comparison
from clustersense.evaluation.scoring import Evaluation
from clustersense.explanation.result import Explanation
from clustersense.results import Result
from clustersense.search.natural import Segmentation
from clustersense.search.tuning import Tuning
from clustersense.summary.building import Report
from clustersense.validation.choosing import Choice
from clustersense.validation.resampling import Stability

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(result: Result) -> "Figure":
    from clustersense.reporting.figures import choosing, flows, frontier, geometry, grids

    match result:
        case Evaluation():
            return geometry.silhouette_plot(result)
        case Explanation():
            return grids.jsd_grid(result)
        case Comparison():
            return flows.comparison_plot(result)
        case Choice():
            return choosing.choice_plot(result)
        case Stability():
            return choosing.jaccard_plot(result)
        case Segmentation():
            return geometry.projection_plot(result.projection)
        case Tuning():
            return frontier.frontier_plot(result)
        case Report():
            return grids.jsd_grid(result.explanation)
    raise TypeError(f"{type(result).__name__} has no plot.")
