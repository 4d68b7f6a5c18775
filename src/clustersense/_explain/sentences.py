"""One sentence per cluster."""

from collections.abc import Sequence

from clustersense._data.labels import Label
from clustersense._explain.differences import Difference
from clustersense._explain.rules.rule import Rule
from clustersense._utils import words

ROUGH_BELOW_ROWS = 30
SLIGHT_BELOW_JSD = 0.05


def cluster_sentence(
    label: Label,
    size: int,
    n_rows: int,
    differences: Sequence[Difference],
    top_jsd: float,
    combination: Rule | None,
) -> str:
    subject = (
        f"{words.cluster_name(label)} ({words.count(size, 'row')}, {words.percent(size / n_rows)})"
    )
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
    verb = "differs only slightly, by" if top_jsd < SLIGHT_BELOW_JSD else "is distinct because of"
    return f"{subject} {verb} {reasons(differences)}{_ties(differences)}{caveat}."


def contrast_sentence(
    label: Label, other: Label, differences: Sequence[Difference], fewest_rows: int
) -> str:
    first, second, caveat = (
        words.cluster_name(label),
        words.cluster_name(other),
        _caveat(fewest_rows),
    )
    if not differences:
        return f"No single feature tells {first} from {second} beyond chance{caveat}."
    return f"{first} differs from {second} by {reasons(differences)}{_ties(differences)}{caveat}."


def _caveat(fewest_rows: int) -> str:
    return "; with so few rows to compare, this is rough" if fewest_rows < ROUGH_BELOW_ROWS else ""


def _ties(differences: Sequence[Difference]) -> str:
    """A list reads as an order, so say where it is none."""
    ties = [difference.ties_with_previous for difference in differences[1:]]
    if not any(ties):
        return ""
    if all(ties):
        return ", in no clear order"
    which = (
        "the first two"
        if ties == [True, False]
        else "the last two"
        if ties == [False, True]
        else "some of them"
    )
    return f", {which} in no clear order"


def reasons(differences: Sequence[Difference]) -> str:
    """The word "median" is said once for a run of medians."""
    clauses, previous = [], ""
    for difference in differences:
        evidence = difference.evidence
        if previous.startswith("median "):
            evidence = evidence.removeprefix("median ")
        clauses.append(f"{difference.phrase} ({evidence})")
        previous = difference.evidence
    return words.listing(clauses, most=len(clauses))
