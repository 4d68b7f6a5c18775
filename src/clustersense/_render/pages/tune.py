"""The layout of a tuning."""

from collections.abc import Iterator

from clustersense._render.blocks import Block, Cell, Table, Text, cells, note, section
from clustersense._render.pages.common import picture, sample_sentence, score_cell, space_sentence
from clustersense._segment.tune import Tuning
from clustersense._utils import words

_LEADERS = 5


def brief(tuning: Tuning) -> Iterator[Block]:
    yield from body(tuning)
    yield note(space_sentence(tuning.basis))


def full(tuning: Tuning) -> Iterator[Block]:
    yield section("Which clustering is compact and explainable?", *brief(tuning))


def body(tuning: Tuning) -> Iterator[Block]:
    shown = [c for place, c in enumerate(tuning.leaderboard) if place < _LEADERS or c.alphas]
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
    yield Table(cells("Candidate", "Score", "Silhouette", "JSD", "Wins for α from"), rows)
    yield picture(
        "frontier.frontier_plot", "Every candidate's silhouette against its JSD score.", tuning
    )
    rejected = (
        f" {len(tuning.rejected):,} more failed or broke the limits." if tuning.rejected else ""
    )
    yield note(
        f"Score = (1 − α) · silhouette + α · JSD, with α = {tuning.alpha:g}. A higher α buys clusters that are "
        f"easier to describe, not truer ones.{rejected}{sample_sentence(tuning.rows_used, tuning.basis)}"
    )
