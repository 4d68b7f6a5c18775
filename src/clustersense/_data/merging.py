"""`merge=` and `names=`: which of the user's clusters are one, and what each is called."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from clustersense._data.sources import is_gap
from clustersense._utils.errors import InputError, unknown_name
from clustersense._utils.notices import Option

_MERGE_EXAMPLE = Option("merge", {"Loyal": [0, 3]})


@dataclass(frozen=True)
class Merge:
    groups: Mapping[Hashable, tuple[Hashable, ...]] = field(default_factory=dict)
    by_name: Mapping[str, Hashable] = field(default_factory=dict)  # a member may go by its name

    @classmethod
    def of(cls, merge: Any, names: Any = None) -> Self:
        if merge is None:
            return cls()
        if not isinstance(merge, Mapping) or not all(map(_is_a_group, merge.values())):
            raise InputError("Give each new label a list of old ones, as in ", _MERGE_EXAMPLE, ".")
        named = names.items() if isinstance(names, Mapping) else ()
        groups = {new: tuple(members) for new, members in merge.items()}
        return cls(groups, {str(name): label for label, name in named})

    def new_labels(self, labels: Sequence[Hashable]) -> list[Hashable]:
        """One for each of these. A new label that is already in use takes that cluster in too."""
        known = spellings(labels)
        aliases = {name: known[old] for name, old in self.by_name.items() if old in known}
        known = aliases | known
        moved: dict[Hashable, Hashable] = {}
        for new, members in self.groups.items():
            for member in members:
                if not isinstance(member, Hashable) or member not in known:
                    raise unknown_name("cluster", member, [*map(str, labels), *aliases])
                if moved.setdefault(known[member], known.get(new, new)) != known.get(new, new):
                    raise InputError(f"Cluster {member!r} is merged into two different clusters.")
        return [moved.get(label, label) for label in labels]


NO_MERGE = Merge()


def _is_a_group(members: Any) -> bool:
    is_a_list = isinstance(members, Iterable) and not isinstance(members, str | bytes)
    return is_a_list and hasattr(members, "__len__") and len(members) > 0


def spellings(labels: Iterable[Hashable]) -> dict[Hashable, Hashable]:
    """Each label as itself and as text, which is all that a command line has."""
    as_themselves = {label: label for label in labels}
    return {str(label): label for label in as_themselves} | as_themselves


def read_names(
    names: Any, labels: Sequence[Hashable], merged_away: Iterable[Hashable]
) -> dict[Hashable, str]:
    """By label, in the labels' order, and then those of clusters that were merged away."""
    if not isinstance(names, Mapping):
        raise InputError(f"names must map labels to names, such as {{0: 'Loyal'}}; got {names!r}.")
    known = spellings([*merged_away, *labels])
    for label in names:
        if label not in known and str(label) == "-1":
            raise InputError(
                "Rows labelled −1 are in no cluster, so they take no name. If it is a cluster, pass ",
                Option("noise", None),
                ".",
            )
        if label not in known:
            raise unknown_name("cluster", label, map(str, labels))
    given = {
        known[label]: str(name)
        for label, name in names.items()
        if not is_gap(name) and str(name).strip()
    }
    return {label: given[label] for label in dict.fromkeys([*labels, *given]) if label in given}
