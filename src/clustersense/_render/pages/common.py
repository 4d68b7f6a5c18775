"""Small pieces that several layouts share."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

from clustersense._data.labels import Label
from clustersense._render.blocks import Block, Bullets, Cell, Picture, Table, cells
from clustersense._results.result import Basis
from clustersense._spaces import SPACES
from clustersense._utils import words
from clustersense.metrics._indices import INDICES

_UNUSABLE = ("identifier", "text", "constant", "unsupported")


def picture(drawing: str, description: str, *arguments: Any) -> Picture:
    """`drawing` is "module.function" in `figures/`, so that only pages load Matplotlib."""
    module, function = f"clustersense._render.figures.{drawing}".rsplit(".", 1)
    return Picture(lambda: getattr(import_module(module), function)(*arguments), description)


def cluster_cell(label: Label, position: int | None, detail: str = "") -> Cell:
    return Cell(words.cluster_name(label), detail, cluster=position)


def count_cell(count: int, total: int | None = None) -> Cell:
    return Cell(f"{count:,}", words.percent(count / total) if total else "", value=count)


def score_cell(value: float | None, detail: str = "") -> Cell:
    if value is None or value != value:
        return Cell("–", value=float("-inf"))
    return Cell(words.score(value), detail, value=round(value, 6))


def share_cell(share: float, detail: str = "") -> Cell:
    return Cell(words.percent(share), detail, value=round(share, 6))


def warning_list(warnings: Sequence[str]) -> list[Block]:
    return [Bullets(cells(*warnings), "warnings")] if warnings else []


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


def space_sentence(basis: Basis) -> str:
    kind = SPACES[basis.space]
    if not kind.has_columns:
        return f"Distances are taken {kind.description}."
    columns = f"{words.count(len(basis.features), 'column')} ({words.listing(basis.features, 15)})"
    sentence = f"Distances use {columns}, {kind.description} (space: {basis.space})."
    if basis.features_assumed and len(basis.features) > 1:
        sentence += (
            " This assumes that the clusters were made from all of them; if not, pass features=."
        )
    unusable = [
        f"{name} ({basis.left_out[name]})"
        for name, role in basis.roles.items()
        if role in _UNUSABLE
    ]
    return f"{sentence} Left out: {words.listing(unusable, 6)}." if unusable else sentence


def sample_sentence(rows_used: int, basis: Basis) -> str:
    return (
        f" This uses a sample of {rows_used:,} of the {basis.n_rows:,} rows."
        if rows_used < basis.n_rows
        else ""
    )
