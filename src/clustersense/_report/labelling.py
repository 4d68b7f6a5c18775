"""Labels for a report that was given none."""

from dataclasses import dataclass

from clustersense._clustering.clusterers import Clusterer
from clustersense._clustering.fitting import fit_dataset
from clustersense._clustering.search import GroupSearch
from clustersense._data.dataset import Dataset
from clustersense._segment.segment import Segmentation, find_segments
from clustersense._segment.tune import Tuning, tune_dataset
from clustersense._validate.check_structure import Structure
from clustersense._validate.choose_k import choose_for_dataset
from clustersense._validate.verdict import by_borders

_ABOUT_CUTS = (
    "No labels were given, so these segments were chosen to be compact and easy to describe. "
    "They are useful cuts, not natural groups."
)


@dataclass(frozen=True)
class Origin:
    """Where the labels came from."""

    note: str
    search: Segmentation | Tuning | None = None


def find_labels(
    survey: GroupSearch, structure: Structure, clusterer: Clusterer | None
) -> tuple[Dataset, Origin]:
    dataset = survey.dataset
    if clusterer:
        k = (
            choose_for_dataset(dataset, range(2, 13), clusterer, structure=structure).k
            if clusterer.needs_k
            else None
        )
        return dataset.with_labels(fit_dataset(dataset, clusterer, k)), Origin(
            f"The clusters were made with {clusterer.name}."
        )
    if structure.found:
        natural = find_segments(survey, structure)
        labelled = dataset.with_labels(natural.labels)
        if by_borders(labelled, survey.cloud)[0] != "continuum":
            return labelled, Origin(
                f"No labels were given. A search found these natural groups, on {natural.evidence} evidence.",
                natural,
            )
    cuts = tune_dataset(dataset)
    return dataset.with_labels(cuts.labels), Origin(_ABOUT_CUTS, cuts)
