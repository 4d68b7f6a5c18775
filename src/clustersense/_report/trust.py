"""The report's checks: the verdict, the number of clusters and their stability.

They use fewer rows, references and resamples than the verbs do, so that a report takes seconds.
"""

from dataclasses import dataclass, replace

from clustersense._clustering.clusterers import KMEANS, Clusterer, Failure
from clustersense._clustering.smoothed import SmoothedSample
from clustersense._data.dataset import Dataset
from clustersense._results.result import Basis, keyed
from clustersense._segment.segment import Segmentation
from clustersense._segment.tune import Tuning
from clustersense._spaces import GIVEN
from clustersense._utils.errors import InputError
from clustersense._utils.threads import fitting
from clustersense._validate.check_structure import Structure
from clustersense._validate.choose_k import Choice, Effort, choose_for_dataset
from clustersense._validate.reproducing import LEAST_ARI, best_family
from clustersense._validate.stability import Stability, assess_stability
from clustersense._validate.verdict import Verdict, judge
from clustersense.metrics._jsd import Profile

_EFFORT = Effort(rows=2000, references=6, resamples=6)
_RESAMPLES = 20
_MOST_CLUSTERS = 64
_NOT_ASSESSED = "Stability was not assessed"
_HOW_TO_ASSESS = "To assess it, pass the estimator that made the labels as clusterer=, with its features= and space=."


@dataclass(frozen=True)
class Trust:
    verdict: Verdict
    structure: Structure
    choice: Choice | None
    stability: Stability | None
    refit_note: str
    """Which clusterer stood in for the user's, or why stability was not assessed."""


def assess(
    dataset: Dataset,
    profile: Profile,
    cloud: SmoothedSample,
    structure: Structure,
    clusterer: Clusterer | None,
    search: Segmentation | Tuning | None,
) -> Trust:
    """A search has already chosen k. Its natural groups are refitted where it found them."""
    refitted = (
        dataset.subset(cloud.positions).in_space(GIVEN, cloud.points)
        if isinstance(search, Segmentation)
        else dataset
    )
    with fitting():
        verdict = judge(dataset, profile, cloud, structure, are_cuts=isinstance(search, Tuning))
        refit, note = _clusterer_to_refit(refitted, clusterer)
    note = note.removesuffix(f" {_HOW_TO_ASSESS}") if search else note
    stability = _stability(refitted, refit) if refit else None
    if isinstance(stability, Failure):
        note = f"{_NOT_ASSESSED}, as every refit failed: {stability.reason}"
        stability = None
    elif stability:
        sizes = keyed(dataset.partition.labels, dataset.partition.sizes.tolist())
        stability = replace(stability, sizes=sizes, basis=Basis.of(dataset))
    choice = (
        None
        if search
        else _choice(dataset, refit if refit and refit.takes_k else KMEANS, structure)
    )
    return Trust(verdict, structure, choice, stability, note)


def _clusterer_to_refit(dataset: Dataset, given: Clusterer | None) -> tuple[Clusterer | None, str]:
    partition = dataset.partition
    if given:
        return given, f"The clusters were refitted with {given.name}."
    if not 1 < partition.k <= min(_MOST_CLUSTERS, partition.n_clustered // 2):
        return (
            None,
            f"{_NOT_ASSESSED}: that takes from 2 to {_MOST_CLUSTERS} clusters of several rows each.",
        )
    family, ari = best_family(dataset)
    if ari < LEAST_ARI:
        closest = f"the closest, {family.name}, reaches an ARI of {max(ari, 0):.2f}"
        return (
            None,
            f"{_NOT_ASSESSED}: no built-in method reproduces these labels ({closest}). {_HOW_TO_ASSESS}",
        )
    return (
        family,
        f"The clusters were refitted with {family.name}, which reproduces them best (ARI {ari:.2f}).",
    )


def _stability(dataset: Dataset, clusterer: Clusterer) -> Stability | Failure:
    k = dataset.partition.k if clusterer.needs_k else None
    return assess_stability(dataset, clusterer, k, _RESAMPLES, every_row=False)


def _choice(dataset: Dataset, clusterer: Clusterer, structure: Structure) -> Choice | None:
    k = dataset.partition.k
    if k > _MOST_CLUSTERS:
        return None
    ks = range(1, max(8, k + 2) + 1) if k <= 10 else [1, *range(k - 4, k + 5)]
    try:
        return choose_for_dataset(dataset, ks, clusterer, effort=_EFFORT, structure=structure)
    except InputError:  # no k could be fitted
        return None
