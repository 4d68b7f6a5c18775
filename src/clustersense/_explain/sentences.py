"""A sentence and a short name for each cluster, from its reasons."""

from collections.abc import Callable, Sequence

from clustersense import _defaults as defaults
from clustersense._data.labels import Label
from clustersense._explain.differences import Difference
from clustersense._explain.rules.rule import Rule
from clustersense._utils import words


def cluster_sentence(
    name: str,
    size: int,
    n_rows: int,
    weighted_share: float | None,
    differences: Sequence[Difference],
    top_jsd: float,
    combination: Rule | None,
) -> str:
    rows, share = words.count(size, "row"), words.percent(size / n_rows)
    if weighted_share is not None:
        share = f"{words.percent(weighted_share)} weighted"
    subject = f"{name} ({rows}, {share})"
    if size == n_rows:
        return f"{subject} holds every row, so there is nothing to compare it with."
    caveat = _caveat(min(size, n_rows - size))
    if combination:
        found = (
            f"this finds {words.percent(combination.coverage)} of it, "
            f"and is right {words.percent(combination.precision)} of the time"
        )
        return (
            f"{subject} is set apart by a combination of features rather "
            f"than by any one: {combination.words} ({found}){caveat}."
        )
    if not differences:
        return f"{subject}: nothing sets it apart from the other rows beyond chance{caveat}."
    is_slight = top_jsd < defaults.SLIGHT_BELOW_JSD
    verb = "differs only slightly, by" if is_slight else "is distinct because of"
    return f"{subject} {verb} {reasons(differences)}{_ties(differences)}{caveat}."


def contrast_sentence(
    first: str, second: str, differences: Sequence[Difference], fewest_rows: int
) -> str:
    caveat = _caveat(fewest_rows)
    if not differences:
        return f"No single feature tells {first} from {second} beyond chance{caveat}."
    return f"{first} differs from {second} by {reasons(differences)}{_ties(differences)}{caveat}."


def _caveat(fewest_rows: int) -> str:
    if fewest_rows < defaults.ROUGH_BELOW_ROWS:
        return "; with so few rows to compare, this is rough"
    return ""


def _ties(differences: Sequence[Difference]) -> str:
    """A list reads as an order, so say where it is none."""
    ties = [difference.ties_with_previous for difference in differences[1:]]
    if not any(ties):
        return ""
    if all(ties):
        return ", in no clear order"
    if ties == [True, False]:
        return ", the first two in no clear order"
    if ties == [False, True]:
        return ", the last two in no clear order"
    return ", some of them in no clear order"


def reasons(differences: Sequence[Difference]) -> str:
    """The word "median" is said once for a run of medians."""
    clauses = []
    follows_medians = False
    for difference in differences:
        continues_run = follows_medians and bool(difference.medians)
        evidence = difference.medians if continues_run else difference.evidence
        clauses.append(f"{difference.phrase} ({evidence})")
        follows_medians = bool(difference.medians)
    return words.listing(clauses, most=len(clauses))


def suggest_names(
    labels: Sequence[Label],
    differences: Sequence[Sequence[Difference]],
    contrast: Callable[[int, int], Sequence[Difference]],
) -> list[str]:
    """Two reasons if they are short, and more only where that tells two clusters apart."""
    short = [_short_name(own) for own in differences]
    longer = [
        name if short.count(name) == 1 else _name(own, 3)
        for name, own in zip(short, differences, strict=True)
    ]
    names = []
    for at, (name, label) in enumerate(zip(longer, labels, strict=True)):
        if not name:
            names.append(f"No clear profile ({label})")
        elif longer.count(name) > 1:
            twin = next(other for other, own in enumerate(longer) if own == name and other != at)
            between = contrast(at, twin)
            detail = (
                f"against {labels[twin]}: {between[0].tag}"
                if between
                else f"{label}: much like {labels[twin]}"
            )
            names.append(f"{name} ({detail})")
        else:
            names.append(name)
    return [
        name if names.count(name) == 1 else f"{name} ({label})"
        for name, label in zip(names, labels, strict=True)
    ]


def _short_name(differences: Sequence[Difference]) -> str:
    name = _name(differences, 2)
    return name if len(name) <= defaults.LONGEST_CLUSTER_NAME else _name(differences, 1)


def _name(differences: Sequence[Difference], n_reasons: int) -> str:
    return ", ".join(difference.tag for difference in differences[:n_reasons])
