"""The layout of a stability check."""

from collections.abc import Iterator

from clustersense import _defaults as defaults
from clustersense._render.blocks import Block, Cell, Table, Text, cells, note, section
from clustersense._render.pages.common import (
    cluster_cell,
    count_cell,
    sample_sentence,
    score_cell,
    space_sentence,
)
from clustersense._render.selection import largest
from clustersense._utils import words
from clustersense._validate.stability import Stability


def brief(stability: Stability) -> Iterator[Block]:
    yield from body(stability)
    yield note(space_sentence(stability.basis))


def full(stability: Stability) -> Iterator[Block]:
    yield section("Would these clusters come back?", *brief(stability))


def headline(stability: Stability) -> str:
    stable, k = (
        sum(value > defaults.JACCARD_STABLE for value in stability.jaccard.values()),
        len(stability.jaccard),
    )
    which = (
        "Every cluster comes"
        if stable == k
        else "No cluster reliably comes"
        if not stable
        else f"{stable} of the {k} clusters reliably come{'s' * (stable == 1)}"
    )
    return f"{which} back when the rows are resampled."


def body(stability: Stability) -> Iterator[Block]:
    labels = list(stability.jaccard)
    rows = [
        [
            cluster_cell(label, at),
            count_cell(stability.sizes[label]),
            score_cell(stability.jaccard[label]),
            Cell(stability.reading(label)),
        ]
        for at in largest(list(stability.sizes.values()))
        for label in [labels[at]]
    ]
    yield Text(headline(stability), "lead")
    yield Table(cells("Cluster", "Rows", "Overlap", "Reading"), rows)
    yield note(
        f"The overlap (Jaccard) is between a cluster and its best match, over {stability.resamples} resamples "
        f"clustered with {stability.clusterer}: above 0.75 it comes back, and at 0.5 or less it dissolves. "
        f"Overall agreement (ARI) is {words.score(stability.ari)} over resamples and "
        f"{words.score(stability.seed_ari)} over seeds. Stable is not the same as real: cuts through "
        f"pure noise score about 0.7.{sample_sentence(stability.rows_used, stability.basis)}"
    )
