"""The report's checks: the verdict, the number of clusters and their stability.

They use fewer rows, references and resamples than the verbs do, so that a report takes seconds.
"""

from dataclasses import dataclass

from clustersense.data.dataset import Dataset
from clustersense.errors import InputError
from clustersense.groups.cloud import make_cloud
from clustersense.groups.clusterers import KMEANS, Clusterer, Failure
from clustersense.metrics.distinctiveness import Profile
from clustersense.threads import fitting
from clustersense.validation.choosing import Choice, Effort, choose_for_dataset
from clustersense.validation.reproducing import LEAST_ARI, best_family
from clustersense.validation.resampling import Stability, assess_stability
from clustersense.validation.structure import Structure, find_structure
from clustersense.validation.verdict import Verdict, judge

_EFFORT = Effort(rows=2000, references=6, resamples=6)
_RESAMPLES = 20
_REFERENCES = 12
_MOST_CLUSTERS = 60
_HOW_TO_ASSESS = "To assess it, pass the estimator that made the labels as clusterer=, with its features= and space=."


@dataclass(frozen=True)
class Trust:
    verdict: Verdict
    structure: Structure
    choice: Choice | None
    stability: Stability | None
    refit_note: str
    """Which clusterer stood in for the user's, or why stability was not assessed."""


def assess(dataset: Dataset, profile: Profile, clusterer: Clusterer | None) -> Trust:
    with fitting():
        cloud = make_cloud(dataset)
        structure = find_structure(dataset, cloud, references=_REFERENCES)
        verdict = judge(dataset, profile, cloud, structure)
        refit, note = _clusterer_to_refit(dataset, clusterer)
    stability = _stability(dataset, refit) if refit else None
    if isinstance(stability, Failure):
        note = f"Stability was not assessed, as every refit failed: {stability.reason}"
        stability = None
    choice = _choice(dataset, refit if refit and refit.takes_k else KMEANS, structure)
    return Trust(verdict, structure, choice, stability, note)


def _clusterer_to_refit(dataset: Dataset, given: Clusterer | None) -> tuple[Clusterer | None, str]:
    k = dataset.partition.k
    if given:
        return given, f"The clusters were refitted with {given.name}."
    if not 1 < k <= min(_MOST_CLUSTERS, dataset.partition.n_clustered // 2):
        return (
            None,
            f"Stability was not assessed: that takes from 2 to {_MOST_CLUSTERS} clusters of several rows each.",
        )
    family, ari = best_family(dataset)
    if ari < LEAST_ARI:
        closest = f"the closest, {family.name}, reaches an ARI of {max(ari, 0):.2f}"
        return (
            None,
            f"Stability was not assessed: no built-in method gives these labels ({closest}). {_HOW_TO_ASSESS}",
        )
    return (
        family,
        f"Only labels were given, so they were refitted with {family.name}, which reproduces them best (ARI {ari:.2f}).",
    )


def _stability(dataset: Dataset, clusterer: Clusterer) -> Stability | Failure:
    k = dataset.partition.k if clusterer.takes_k and clusterer.estimator is None else None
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
