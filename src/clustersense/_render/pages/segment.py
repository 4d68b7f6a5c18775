"""The layout of the natural groups."""

from collections.abc import Iterator

from clustersense._render.blocks import Block, Cell, Table, Text, cells, note, section
from clustersense._render.pages import check_structure as natural_groups
from clustersense._render.pages.common import (
    count_cell,
    picture,
    sample_sentence,
    score_cell,
    space_sentence,
)
from clustersense._segment.segment import Segmentation
from clustersense._utils import words


def brief(result: Segmentation) -> Iterator[Block]:
    yield from body(result)
    yield note(
        space_sentence(result.basis) + sample_sentence(result.structure.rows_used, result.basis)
    )


def full(result: Segmentation) -> Iterator[Block]:
    figure = picture(
        "geometry.projection_plot", "The rows in two dimensions, by segment.", result.projection
    )
    yield section("What are the natural groups?", *brief(result), figure)


def body(result: Segmentation) -> Iterator[Block]:
    if result.k == 1:
        yield Text(
            f"k = 1. {natural_groups.headline(result.structure)} For useful cuts, try tune.", "lead"
        )
        return
    sizes = words.listing([f"{size:,}" for size in result.sizes.values()], 12)
    yield Text(f"k = {result.k}, with {sizes} rows, found by {result.method}.", "lead")
    real = words.percent(round(min(result.weakest_border, 0.99), 2))
    yield Text(
        f"Evidence: {result.evidence}. The structure check gives {words.p_value(result.structure.p_value)}, and "
        f"on generated tables about {real} of borders like the weakest one here were real."
    )
    if result.runners_up:
        rows = [
            [Cell(other.method), count_cell(other.k), score_cell(other.agreement)]
            for other in result.runners_up
        ]
        yield Table(cells("Runner-up", "k", "Agreement (ARI)"), rows)
