"""The report's checks: the verdict, the number of clusters and their stability.

They use fewer rows, references and resamples than the verbs do, so that a report takes seconds.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clustersense import _defaults as defaults
from clustersense._clustering.clusterers import KMEANS, Clusterer, Failure
from clustersense._clustering.one_column import deciding_column
from clustersense._clustering.smoothed import SmoothedSample
from clustersense._data.dataset import Dataset
from clustersense._results.result import keyed
from clustersense._segment.segment import Segmentation
from clustersense._utils import words
from clustersense._utils.errors import InputError
from clustersense._utils.notices import Notice, Option, Topic
from clustersense._utils.threads import fitting
from clustersense._validate.check_structure import Structure
from clustersense._validate.choose_k import Choice, Effort, choose_for_dataset
from clustersense._validate.groups import Groups, find_groups
from clustersense._validate.reproducing import Reproduction, best_family
from clustersense._validate.stability import Stability, assess_stability
from clustersense._validate.verdict import Evidence, Verdict, judge, tighter_than_shuffled
from clustersense.metrics._jsd import Profile

_NOT_ASSESSED = "Stability was not assessed"
_HOW_TO_ASSESS = (
    "To assess it, pass the estimator that made the labels as ", Option("clusterer"),
    ", with its ", Option("features"), " and ", Option("space"), ".",
)  # fmt: skip


@dataclass(frozen=True)
class Trust:
    """The outcome of a report's checks. One that could not be made is None."""

    verdict: Verdict
    structure: Structure
    choice: Choice | None
    stability: Stability | None
    refit_notice: Notice
    """Whose stability was measured, or why it was not assessed."""
    stand_in: str | None = None
    """The built-in family that stood in for the unknown maker of the labels."""

    @property
    def refit_note(self) -> str:
        """That notice as a message, with any advice spelt for Python."""
        return self.refit_notice.message()


@dataclass(frozen=True)
class _Refit:
    notice: Notice
    stability: Stability | None = None
    clusterer: Clusterer | None = None
    is_stand_in: bool = False


def assess(
    dataset: Dataset,
    profile: Profile,
    silhouette: float,
    sample: SmoothedSample,
    structure: Structure,
    clusterer: Clusterer | None,
    found_by: Segmentation | None,
) -> Trust:
    """`found_by` is the search that made the labels, if one did. It has already chosen k."""
    refit = _refit(dataset, found_by.clusterer if found_by else clusterer)
    rows, k = dataset.rows.take(sample.positions), dataset.partition.k
    n_distinct = int(profile.beats_chance.any(axis=1).sum())
    decider = deciding_column(rows.table, rows.codes) if len(rows.table.columns) > 1 else None
    with fitting():
        evidence = Evidence(
            partition=dataset.partition,
            n_distinct=n_distinct,
            beats_shuffling=profile.has_outside
            and (n_distinct > 0 or tighter_than_shuffled(dataset)),
            structure=structure,
            groups=find_groups(sample, rows.codes, k) if structure.found else Groups.one(k),
            stability=refit.stability,
            silhouette=silhouette,
            deciding_column=rows.table[decider] if decider else None,
            is_weak=found_by is not None and found_by.evidence in ("weak", "none"),
            halves_differ=found_by is not None
            and found_by.reproducibility < defaults.COMES_BACK_ARI,
        )
    choice = None if found_by else _choice(dataset, refit.clusterer, structure)
    stand_in = refit.clusterer.name if refit.clusterer and refit.is_stand_in else None
    return Trust(judge(evidence), structure, choice, refit.stability, refit.notice, stand_in)


def _refit(dataset: Dataset, maker: Clusterer | None) -> _Refit:
    """With the very method that made the labels or, if that is not known, with a stand-in."""
    if maker and not dataset.partition.merged:  # it would not give merged clusters again
        return _stability(
            dataset, maker, f"The clusters were refitted with {maker.name}, which made them."
        )
    partition, most = dataset.partition, defaults.REPORT_MOST_CLUSTERS
    if not 1 < partition.k <= min(most, partition.n_clustered // 2):
        fact = f"{_NOT_ASSESSED}: that takes from 2 to {most} clusters of several rows each."
        return _Refit(Notice(Topic.STABILITY, fact))
    with fitting():
        best = best_family(dataset)
    if best.ari < defaults.REFIT_LEAST_ARI or best.overlaps.max() <= defaults.JACCARD_STABLE:
        closest = f"the closest, {best.clusterer.name}, reaches an ARI of {max(best.ari, 0):.2f}"
        fact = f"{_NOT_ASSESSED}: no built-in method reproduces these labels ({closest})."
        return _Refit(Notice(Topic.STABILITY, fact, _HOW_TO_ASSESS))
    return _by_stand_in(dataset, best)


def _by_stand_in(dataset: Dataset, best: Reproduction) -> _Refit:
    """It speaks only for the clusters that it reproduces one by one."""
    partition = dataset.partition
    fact = (
        f"This is the stability of {best.clusterer.name}, which stands in "
        f"because it reproduces the labels best (ARI {best.ari:.2f})."
    )
    is_reproduced = best.overlaps > defaults.JACCARD_STABLE
    if missed := [
        label for label, own in zip(partition.labels, is_reproduced, strict=True) if not own
    ]:
        names = words.listing(list(map(partition.naming, missed)))
        fact += f" It says nothing of {names}, which it does not reproduce."
    if best.clusterer.takes_k and partition.coverage < 1:
        fact += " It was given only the rows that are in a cluster."
    refit = _stability(dataset, best.clusterer, fact, clustered=best.clusterer.takes_k)
    if refit.stability is None:
        return refit
    overlaps = np.where(is_reproduced, list(refit.stability.jaccard.values()), np.nan)
    stability = replace(refit.stability, jaccard=keyed(partition.labels, overlaps.tolist()))
    return replace(refit, stability=stability, is_stand_in=True)


def _stability(
    dataset: Dataset, clusterer: Clusterer, fact: str, *, clustered: bool = False
) -> _Refit:
    k = dataset.partition.k if clusterer.needs_k else None
    resamples = defaults.REPORT_STABILITY_RESAMPLES
    outcome = assess_stability(
        dataset, clusterer, k, resamples, every_row=False, clustered=clustered
    )
    if isinstance(outcome, Failure):
        return _Refit(
            Notice(Topic.FAILED_FIT, f"{_NOT_ASSESSED}, as every refit failed: {outcome.reason}")
        )
    return _Refit(Notice(Topic.STABILITY, fact), outcome, clusterer)


def _choice(dataset: Dataset, clusterer: Clusterer | None, structure: Structure) -> Choice | None:
    if clusterer is None or not clusterer.takes_k:
        clusterer = KMEANS
    effort = Effort(
        rows=defaults.REPORT_SWEEP_ROWS,
        references=defaults.REPORT_GAP_REFERENCES,
        resamples=defaults.REPORT_SWEEP_RESAMPLES,
    )
    try:
        return choose_for_dataset(
            dataset, _ks_to_try(dataset.partition.k), clusterer, None, effort, structure
        )
    except InputError:  # no k could be fitted
        return None


def _ks_to_try(k: int) -> Sequence[int]:
    """The whole range, from 1 to well past the labels' own k: every small value, then wider steps."""
    own = min(k, defaults.REPORT_MOST_CLUSTERS)
    top = max(defaults.REPORT_LEAST_TOP_K, round(defaults.REPORT_KS_BEYOND * own))
    ks = list(range(1, min(top, defaults.REPORT_FULL_SWEEP_K) + 1))
    while ks[-1] < top:
        ks.append(min(top, round(ks[-1] * defaults.REPORT_K_STEP)))
    return sorted({*ks, own})
