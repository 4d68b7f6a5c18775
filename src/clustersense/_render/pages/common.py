"""Small pieces that several layouts share."""

import math
from collections.abc import Callable, Mapping, Sequence

from clustersense import _defaults as defaults
from clustersense._data.labels import Label
from clustersense._render.audience import Audience
from clustersense._render.blocks import Block, Bullets, Cell, Table, cells
from clustersense._results.result import Basis, Result
from clustersense._spaces import SPACES
from clustersense._utils import words
from clustersense._utils.notices import Notice, Option
from clustersense.metrics._indices import INDICES

_UNUSABLE = ("identifier", "text", "constant", "unsupported")


def cluster_cell(result: Result, label: Label, position: int | None, detail: str = "") -> Cell:
    return Cell(result.name_of(label), detail, cluster=position)


def count_cell(count: int, total: int | None = None) -> Cell:
    return Cell(f"{count:,}", words.percent(count / total) if total else "", value=count)


def score_cell(value: float | None, detail: str = "") -> Cell:
    if value is None or math.isnan(value):
        return Cell("–", value=float("-inf"))
    return Cell(words.score(value), detail, value=round(value, 6))


def share_cell(share: float, detail: str = "") -> Cell:
    return Cell(words.percent(share), detail, value=round(share, 6))


def warning_list(notices: Sequence[Notice], audience: Audience) -> list[Block]:
    messages = dict.fromkeys(audience.message(notice) for notice in notices)
    return [Bullets(cells(*messages), "warnings")] if messages else []


def score_table(
    values: Mapping[str, Cell], reading: Callable[[str], str], *, meanings: bool
) -> Table:
    rows = [
        [
            Cell(INDICES[name].title, INDICES[name].meaning if meanings else ""),
            value,
            Cell(reading(name), f"{INDICES[name].range}; {INDICES[name].better} is better"),
        ]
        for name, value in values.items()
    ]
    return Table(cells("Score", "Value", "Reading"), rows)


def space_sentence(basis: Basis, audience: Audience) -> str:
    kind = SPACES[basis.space]
    if not kind.has_columns:
        return f"Distances are taken {basis.where}."
    columns = f"{words.count(len(basis.features), 'column')} ({words.listing(basis.features, 15)})"
    sentence = f"Distances use {columns}, {basis.where} (space: {basis.space})."
    if kind.own_metric:
        sentence += " That is for scores: clustering, borders and the map use a Euclidean stand-in."
    if basis.features_assumed and len(basis.features) > 1:
        advice = audience.advice("; if not, pass ", Option("features"))
        sentence += f" This assumes that the clusters were made from all of them{advice}."
    unusable = [name for name, role in basis.roles.items() if role in _UNUSABLE]
    left_out = [
        f"{name} ({basis.left_out[name]})"
        for name in dict.fromkeys([*basis.passed_over, *unusable])
    ]
    return f"{sentence} Left out: {words.listing(left_out, 6)}." if left_out else sentence


def reproducibility_sentence(agreement: float) -> str:
    reading = (
        "so they come back"
        if agreement >= defaults.COMES_BACK_ARI
        else "so another sample would give others"
    )
    return (
        f"Two separate halves of the rows agree on these segments at {words.score(agreement)} "
        f"(ARI, where 1 is the same), {reading}."
    )


def sample_sentence(rows_used: int, basis: Basis) -> str:
    if rows_used >= basis.n_rows:
        return ""
    return f" This uses a sample of {rows_used:,} of the {basis.n_rows:,} rows."
