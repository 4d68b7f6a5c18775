"""Blocks as one self-contained HTML page, or as a fragment for a notebook."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from clustersense._render import blocks, palette
from clustersense._render.audience import PYTHON_CALLER
from clustersense._render.pages import full, warnings_of
from clustersense._results.result import Result
from clustersense._utils import words
from clustersense._utils.words import visible

_LONGEST_WORD = 14


def to_html(title: str, page: Sequence[blocks.Block]) -> str:
    script = _asset("sort.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = _environment().get_template("page.html")
    return template.render(
        title=title, blocks=page, css=_asset("page.css"), script=script, digest=digest
    )


def to_notebook(result: Result) -> str:
    template = _environment().get_template("notebook.html")
    page = full(result, PYTHON_CALLER) + warnings_of(result, PYTHON_CALLER)
    return template.render(blocks=page, css=_asset("page.css"))


def _asset(name: str) -> Markup:
    return Markup((files("clustersense._render") / "templates" / name).read_text("utf-8"))


def _svg(picture: blocks.Picture) -> Markup:
    from clustersense._render.figures.svg import own_style, to_svg

    with own_style(for_page=True):
        return Markup(to_svg(picture.draw()))


def _code(text: str) -> Markup:
    """A browser would turn a bare carriage return into a line feed."""
    return escape(words.copyable(text)).replace("\r", Markup("&#13;"))


def _has_long_word(text: str) -> bool:
    """Only such a word may be broken to make a table fit."""
    return any(len(word) > _LONGEST_WORD for word in text.split())


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("clustersense._render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.filters.update(
        svg=_svg,
        code=_code,
        colour=palette.colour,
        glyph=palette.glyph,
        percent=words.percent,
        has_long_word=_has_long_word,
        kind=lambda block: type(block).__name__,
    )
    return environment
