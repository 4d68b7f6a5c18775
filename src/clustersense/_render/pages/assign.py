"""The layout of an assignment."""

from collections.abc import Iterator

from clustersense._assign.assign import Assignment
from clustersense._data.labels import Label
from clustersense._render.blocks import Block, Bullets, Cell, Table, Text, cells, note, section
from clustersense._render.pages.common import cluster_cell, count_cell, score_cell, share_cell
from clustersense._results.result import largest
from clustersense._utils import words


def brief(result: Assignment) -> Iterator[Block]:
    labels = list(result.sizes)
    shown = {at: labels[at] for at in largest([size.rows for size in result.sizes.values()])}
    rows = [_row(result, at, label) for at, label in shown.items()]
    misfits = int((~result.fits).sum())
    yield Text(
        f"Assigned {words.count(len(result.labels), 'row')}; {misfits:,} fit no segment well.",
        "lead",
    )
    yield Bullets([Cell(result.sentences[label]) for label in shown.values()])
    yield Table(cells("Segment", "Rows", "Before", "Now", "Largest drift (JSD)"), rows)
    yield note(
        f"The saved segments reproduce {words.percent(result.agreement)} of the original labels."
    )


def full(result: Assignment) -> Iterator[Block]:
    yield section("Are the segments the same as before?", *brief(result))


def _row(result: Assignment, position: int, label: Label) -> list[Cell]:
    size, drift = result.sizes[label], result.drift[label]
    most_drifted = max(drift, key=drift.__getitem__, default=None)
    return [
        cluster_cell(label, position),
        count_cell(size.rows),
        share_cell(size.before),
        share_cell(size.now),
        score_cell(drift[most_drifted], most_drifted) if most_drifted else score_cell(None),
    ]
