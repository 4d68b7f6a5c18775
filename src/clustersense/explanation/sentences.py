"""One sentence per cluster."""

from collections.abc import Sequence

from clustersense import words
from clustersense.data.labels import Label
from clustersense.explanation.differences import Difference

ROUGH_BELOW_ROWS = 30
SLIGHT_BELOW_JSD = 0.05


def cluster_sentence(
    label: Label, size: int, n_rows: int, differences: Sequence[Difference], top_jsd: float
) -> str:
    subject = (
        f"{words.cluster_name(label)} ({words.count(size, 'row')}, {words.percent(size / n_rows)})"
    )
    if size == n_rows:
        return f"{subject} holds every row, so there is nothing to compare it with."
    smaller_side = min(size, n_rows - size)
    caveat = (
        "; with so few rows to compare, this is rough" if smaller_side < ROUGH_BELOW_ROWS else ""
    )
    if not differences:
        return f"{subject}: nothing sets it apart from the other rows beyond chance{caveat}."
    verb = "differs only slightly, by" if top_jsd < SLIGHT_BELOW_JSD else "is distinct because of"
    return f"{subject} {verb} {reasons(differences)}{caveat}."


def reasons(differences: Sequence[Difference]) -> str:
    """ "Median" is said once for a run of medians."""
    clauses, previous = [], ""
    for difference in differences:
        evidence = difference.evidence
        if previous.startswith("median "):
            evidence = evidence.removeprefix("median ")
        clauses.append(f"{difference.phrase} ({evidence})")
        previous = difference.evidence
    return words.listing(clauses, most=len(clauses))
