"""A short name for each cluster, from its reasons."""

from collections.abc import Mapping, Sequence
from typing import Any

from clustersense._data.labels import Label
from clustersense._explain.differences import Difference
from clustersense._utils.errors import InputError, unknown_name

_LONGEST = 48


def name_clusters(
    labels: Sequence[Label],
    differences: Sequence[Sequence[Difference]],
    given: Mapping[Any, str] | None,
) -> list[str]:
    """Two reasons if they are short, and more only where that tells two clusters apart."""
    names = [_name(own, 2 if len(_name(own, 2)) <= _LONGEST else 1) for own in differences]
    names = [
        name if names.count(name) == 1 else _name(own, 3)
        for name, own in zip(names, differences, strict=True)
    ]
    names = [
        name if name and names.count(name) == 1 else f"{name or 'No clear profile'} ({label})"
        for name, label in zip(names, labels, strict=True)
    ]
    for position, name in _positions(labels, {} if given is None else given).items():
        names[position] = name
    return names


def _name(differences: Sequence[Difference], reasons: int) -> str:
    return ", ".join(difference.tag for difference in differences[:reasons])


def _positions(labels: Sequence[Label], given: Mapping[Any, str]) -> dict[int, str]:
    """A label may also be spelt as text, as it is on the command line."""
    if not isinstance(given, Mapping):
        raise InputError(f"names must map labels to names, such as {{0: 'Loyal'}}; got {given!r}.")
    known = {str(label): at for at, label in enumerate(labels)} | {
        label: at for at, label in enumerate(labels)
    }
    for label in given:
        if label not in known:
            raise unknown_name("cluster", label, map(str, labels))
    return {known[label]: str(name) for label, name in given.items()}
