"""The parts of a page. They hold plain text, and each renderer escapes it in its own way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["plain", "lead", "note", "heading", "code"] = "plain"


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""  # a smaller second line
    value: float | None = None  # makes it a number: aligned right, and sorted by this
    cluster: int | None = None  # shows this cluster's marker
    shade: float | None = None  # from 0 to 1


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Cell]
    style: Literal["plain", "warnings", "legend", "marked"] = "plain"


@dataclass(frozen=True)
class Table:
    headers: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    style: Literal["plain", "grid"] = "plain"

    def is_numeric(self, column: int) -> bool:
        return any(row[column].value is not None for row in self.rows)


@dataclass(frozen=True)
class Picture:
    draw: Callable[[], "Figure"]
    description: str  # for readers who cannot see it
    is_wide: bool = False  # it takes the page's width, and scrolls on a narrow one


@dataclass(frozen=True)
class Shares:
    """Paired bars: the share of rows inside a cluster, and outside it, with each value."""

    cluster: int
    rows: Sequence[tuple[str, float, float]]


@dataclass(frozen=True)
class Group:
    """Blocks that belong together."""

    style: Literal["section", "card", "panel", "row", "details", "verdict"]
    title: Cell | None
    blocks: Sequence["Block"]


Block: TypeAlias = Text | Bullets | Table | Picture | Shares | Group


def section(title: str, *blocks: Block) -> Group:
    return Group("section", Cell(title), blocks)


def panel(title: str, *blocks: Block, detail: str = "") -> Group:
    return Group("panel", Cell(title, detail), blocks)


def side_by_side(*panels: Block) -> Group:
    return Group("row", None, panels)


def note(text: str) -> Text:
    return Text(text, "note")


def cells(*texts: str) -> list[Cell]:
    return [Cell(text) for text in texts]
