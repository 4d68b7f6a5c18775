"""The verdict's natural groups, in the form that `merge=` takes."""

from collections.abc import Sequence

from clustersense import _defaults as defaults
from clustersense._data.labels import Label, Partition
from clustersense._utils.notices import Notice, Option, Topic


def suggested_merge(
    partition: Partition, groups: Sequence[Sequence[Label]]
) -> dict[Label, list[Label]]:
    """In the labels that were given, so it includes any merge that has been made already."""
    cut_groups = [group for group in groups if len(group) > 1]
    if len(groups) == 1 or not cut_groups:
        return {}
    merge = dict(partition.merged)
    for group in cut_groups:
        members = [old for label in group for old in merge.pop(label, (label,))]
        merge[_new_label(partition, group)] = tuple(members)
    return {new: list(map(_as_typed, members)) for new, members in merge.items()}


def _new_label(partition: Partition, group: Sequence[Label]) -> str:
    names = [str(partition.naming.given.get(label, label)) for label in group]
    if len(names) > defaults.MERGED_NAMES_SHOWN:
        names = [names[0], f"{len(names) - 1} more"]
    label = " + ".join(names).replace("=", " ")  # a command line parts it from the members by "="
    while label in partition.labels:
        label += " (merged)"
    return label


def _as_typed(label: Label) -> Label:
    """A date's own spelling would need an import."""
    return label if isinstance(label, str | int) else str(label)


def about_merging(merge: dict[Label, list[Label]]) -> Notice:
    advice = ("For the natural groups, use ", Option("merge", merge))
    return Notice(Topic.STRUCTURE, "Some clusters are cuts within one natural group.", advice)
