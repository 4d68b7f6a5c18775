"""The layout of a tuning."""

from collections.abc import Iterator
from functools import partial

from clustersense import _defaults as defaults
from clustersense._render.audience import Audience
from clustersense._render.blocks import (
    Block,
    Bullets,
    Cell,
    Picture,
    Table,
    Text,
    cells,
    note,
    section,
)
from clustersense._render.figures.choosing import frontier_plot
from clustersense._render.pages.common import (
    reproducibility_sentence,
    sample_sentence,
    score_cell,
    space_sentence,
)
from clustersense._segment.tune import Tuning, count_causes
from clustersense._utils import words
from clustersense._validate.policy import Estimate


def brief(tuning: Tuning, audience: Audience) -> Iterator[Block]:
    yield from body(tuning)
    yield note(space_sentence(tuning.basis, audience))


def full(tuning: Tuning, audience: Audience) -> Iterator[Block]:
    yield section("Which clustering is compact and explainable?", *brief(tuning, audience))


def body(tuning: Tuning) -> Iterator[Block]:
    ranked = enumerate(tuning.leaderboard)
    shown = [c for place, c in ranked if place < defaults.SHOWN_CANDIDATES or c.alphas]
    rows = [
        [
            Cell(c.name),
            *map(score_cell, (c.score, c.silhouette, c.jsd)),
            Cell("{:.2f} to {:.2f}".format(*c.alphas) if c.alphas else "never"),
        ]
        for c in shown
    ]
    yield Text(
        f"The best of {words.count(len(tuning.leaderboard), 'candidate')} is {tuning.best.name}.",
        "lead",
    )
    yield Text(
        reproducibility_sentence(Estimate(tuning.reproducibility, *tuning.reproducibility_interval))
    )
    yield Table(cells("Candidate", "Score", "Silhouette", "JSD", "Wins for α from"), rows)
    description = "Every candidate's silhouette against its JSD score."
    yield Picture(partial(frontier_plot, tuning), description)
    if tuning.rejections:
        yield from _rejections(tuning)
    yield note(
        f"Score = (1 − α) · silhouette + α · JSD, with α = {tuning.alpha:g}. A higher α buys clusters that are "
        f"easier to describe, not truer ones.{sample_sentence(tuning.rows_used, tuning.basis)}"
    )


def _rejections(tuning: Tuning) -> Iterator[Block]:
    """How many for each cause, and the first of each as an example."""
    yield Text(
        f"{words.count(len(tuning.rejections), 'more candidate')} could not compete: {count_causes(tuning.rejections)}."
    )
    examples = {one.cause: one for one in reversed(tuning.rejections)}
    yield Bullets([Cell(f"{one.name}: {one.reason}") for one in reversed(examples.values())])
