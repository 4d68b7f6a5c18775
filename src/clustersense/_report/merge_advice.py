"""The policy's advice on merging, in the form that `merge=` takes."""

from collections.abc import Sequence

from clustersense._data.labels import Label, Partition
from clustersense._utils.notices import Notice, Option, Topic
from clustersense._validate.policy import Group

_NAMES_SHOWN = 4  # in a merged cluster's label


def suggested_merge(partition: Partition, unions: Sequence[Group]) -> dict[Label, list[Label]]:
    """Return them in the labels that were given, and so with any merge that has been made already."""
    if not unions:
        return {}
    merge = dict(partition.merged)
    for union in unions:
        group = [partition.labels[cluster] for cluster in union]
        members = [old for label in group for old in merge.pop(label, (label,))]
        merge[_new_label(partition, group)] = tuple(members)
    return {new: list(map(_as_typed, members)) for new, members in merge.items()}


def _new_label(partition: Partition, group: Sequence[Label]) -> str:
    names = [str(partition.naming.given.get(label, label)) for label in group]
    if len(names) > _NAMES_SHOWN:
        names = [names[0], f"{len(names) - 1} more"]
    label = " + ".join(names).replace("=", " ")  # a command line parts it from the members by "="
    while label in partition.labels:
        label += " (merged)"
    return label


def _as_typed(label: Label) -> Label:
    """A date's own spelling would need an import."""
    return label if isinstance(label, str | int) else str(label)


def about_merging(merge: dict[Label, list[Label]]) -> Notice:
    advice = ("To join them, use ", Option("merge", merge))
    return Notice(Topic.STRUCTURE, "Some clusters are cuts within one group.", advice)
