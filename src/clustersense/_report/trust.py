"""The report's checks: the verdict, the number of clusters and their stability.

They use fewer rows, references and resamples than the verbs do, so that a report takes seconds.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from clustersense import _defaults as defaults
from clustersense._clustering.clusterers import KMEANS, Clusterer, Failure
from clustersense._clustering.smoothing import SmoothedSample
from clustersense._data.dataset import Dataset
from clustersense._results.result import Basis, keyed
from clustersense._segment.segment import Segmentation
from clustersense._segment.tune import Tuning
from clustersense._spaces import GIVEN
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Notice, Option, Topic
from clustersense._utils.threads import fitting
from clustersense._validate.check_structure import Structure
from clustersense._validate.choose_k import Choice, Effort, choose_for_dataset
from clustersense._validate.reproducing import best_family
from clustersense._validate.stability import Stability, assess_stability
from clustersense._validate.verdict import Verdict, judge
from clustersense.metrics._jsd import Profile

_NOT_ASSESSED = "Stability was not assessed"
_HOW_TO_ASSESS = (
    "To assess it, pass the estimator that made the labels as ",
    Option("clusterer"),
    ", with its ",
    Option("features"),
    " and ",
    Option("space"),
    ".",
)


@dataclass(frozen=True)
class Trust:
    """The outcome of a report's checks. One that could not be made is None."""

    verdict: Verdict
    structure: Structure
    choice: Choice | None
    stability: Stability | None
    refit_notice: Notice
    """Which clusterer stood in for the user's, or why stability was not assessed."""

    @property
    def refit_note(self) -> str:
        """That notice as a message, with any advice spelt for Python."""
        return self.refit_notice.message()


def assess(
    dataset: Dataset,
    profile: Profile,
    sample: SmoothedSample,
    structure: Structure,
    clusterer: Clusterer | None,
    found_by: Segmentation | Tuning | None,
) -> Trust:
    """`found_by` is the search that made the labels, if one did. It has already chosen k."""
    to_refit = dataset
    if isinstance(found_by, Segmentation):  # natural groups are refitted where they were found
        to_refit = dataset.subset(sample.positions).in_space(GIVEN, sample.points)

    with fitting():
        verdict = judge(dataset, profile, sample, structure, are_cuts=isinstance(found_by, Tuning))
        clusterer, notice = _clusterer_to_refit(to_refit, clusterer)
    if found_by:  # the user has no estimator to pass
        notice = replace(notice, advice=())

    stability = None
    if clusterer:
        outcome = _stability(to_refit, clusterer, whole=dataset)
        if isinstance(outcome, Failure):
            fact = f"{_NOT_ASSESSED}, as every refit failed: {outcome.reason}"
            notice = Notice(Topic.FAILED_FIT, fact)
        else:
            stability = outcome

    choice = None if found_by else _choice(dataset, clusterer, structure)
    return Trust(verdict, structure, choice, stability, notice)


def _clusterer_to_refit(
    dataset: Dataset, given: Clusterer | None
) -> tuple[Clusterer | None, Notice]:
    if given:
        return given, Notice(Topic.STABILITY, f"The clusters were refitted with {given.name}.")

    partition, most = dataset.partition, defaults.REPORT_MOST_CLUSTERS
    if not 1 < partition.k <= min(most, partition.n_clustered // 2):
        fact = f"{_NOT_ASSESSED}: that takes from 2 to {most} clusters of several rows each."
        return None, Notice(Topic.STABILITY, fact)

    family, ari = best_family(dataset)
    if ari < defaults.REFIT_LEAST_ARI:
        closest = f"the closest, {family.name}, reaches an ARI of {max(ari, 0):.2f}"
        fact = f"{_NOT_ASSESSED}: no built-in method reproduces these labels ({closest})."
        return None, Notice(Topic.STABILITY, fact, _HOW_TO_ASSESS)
    fact = f"The clusters were refitted with {family.name}, which reproduces them best (ARI {ari:.2f})."
    return family, Notice(Topic.STABILITY, fact)


def _stability(dataset: Dataset, clusterer: Clusterer, whole: Dataset) -> Stability | Failure:
    """`dataset` may be a sample in a space of its own, but the reader is told of the `whole`."""
    k = dataset.partition.k if clusterer.needs_k else None
    resamples = defaults.REPORT_STABILITY_RESAMPLES
    outcome = assess_stability(dataset, clusterer, k, resamples, every_row=False)
    if isinstance(outcome, Failure):
        return outcome
    sizes = keyed(whole.partition.labels, whole.partition.sizes.tolist())
    return replace(outcome, sizes=sizes, basis=Basis.of(whole))


def _choice(dataset: Dataset, clusterer: Clusterer | None, structure: Structure) -> Choice | None:
    k = dataset.partition.k
    if k > defaults.REPORT_MOST_CLUSTERS:
        return None
    if clusterer is None or not clusterer.takes_k:
        clusterer = KMEANS
    effort = Effort(
        rows=defaults.REPORT_SWEEP_ROWS,
        references=defaults.REPORT_GAP_REFERENCES,
        resamples=defaults.REPORT_SWEEP_RESAMPLES,
    )
    try:
        return choose_for_dataset(dataset, _ks_around(k), clusterer, None, effort, structure)
    except InputError:  # no k could be fitted
        return None


def _ks_around(k: int) -> Sequence[int]:
    """The values to hold the labels' own k against. They always include 1, for "no groups"."""
    if k <= defaults.REPORT_FULL_SWEEP_K:
        top = max(defaults.REPORT_LEAST_TOP_K, k + defaults.REPORT_KS_BEYOND)
        return range(1, top + 1)
    return [1, *range(k - defaults.REPORT_KS_AROUND, k + defaults.REPORT_KS_AROUND + 1)]
