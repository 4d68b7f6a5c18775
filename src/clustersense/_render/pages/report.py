"""The layout of the whole report."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from clustersense import _defaults as defaults
from clustersense._render.audience import Audience
from clustersense._render.blocks import (
    Block,
    Bullets,
    Cell,
    Group,
    Picture,
    Table,
    Text,
    cells,
    note,
    panel,
    section,
    side_by_side,
)
from clustersense._render.figures.geometry import projection_plot
from clustersense._render.pages import actions, compare, evaluate, explain, trust
from clustersense._render.pages.common import cluster_cell, warning_list
from clustersense._report.report import Report
from clustersense._utils import words
from clustersense._utils.notices import Option, Topic

_MAIN_SCORES = ("silhouette", "jsd", "davies_bouldin", "ari")
_FEATURE_ROLES = {
    "number": "numbers",
    "ordinal": "ordered levels",
    "category": "categories",
    "date": "dates",
}


def brief(report: Report, audience: Audience) -> Iterator[Block]:
    evaluation = report.evaluation
    yield trust.verdict(report, audience)
    yield from explain.in_short(report.explanation)
    main_scores = [name for name in _MAIN_SCORES if name in evaluation.scores]
    yield evaluate.table(evaluation, main_scores, meanings=False)
    if evaluation.basis != report.trust.structure.basis:  # or the verdict has said it
        yield note(evaluate.scope(evaluation, audience))


def full(report: Report, audience: Audience) -> Iterator[Block]:
    yield trust.verdict(report, audience)
    yield note(_about_quotes(report, audience))
    yield explain.overview(report.explanation)
    if to_watch := [
        notice for notice in report.notices if audience.spell or notice.topic != Topic.STRUCTURE
    ]:
        yield section("What should I watch out for?", *warning_list(to_watch, audience))
    yield explain.cards(report.explanation)
    yield from actions.sections(report.explanation)
    yield explain.grid(report.explanation)
    pictures = side_by_side(
        *_projection_panel(report), *evaluate.silhouette_panel(report.evaluation)
    )
    yield evaluate.score_section(report.evaluation, audience, pictures)
    yield from trust.sections(report, audience)
    if report.evaluation.comparison:
        yield from compare.full(report.evaluation.comparison, "Do they match the reference?")
    yield _columns(report)
    yield section("Methods, for a paper", Text(report.methods))


def _about_quotes(report: Report, audience: Audience) -> str:
    summaries = (
        "summaries, which in a very small cluster can describe individuals, and a map of "
        "unnamed rows. Apart from the labels, those name no category or word that fewer than "
        f"{defaults.LEAST_NAMED_ROWS} rows hold."
    )
    if not actions.quotes_rows(report.explanation):
        return f"This report quotes no rows of the data. It holds {summaries}"
    quotes = "This report quotes a few rows of the data."
    if as_written := list(report.sample.dataset.rows.texts):
        quotes += f" They show {words.listing(as_written)} as written."
    advice = audience.advice(
        " To leave them out before you send it on, make it with ", Option("quote_rows", False), "."
    )
    return f"{quotes}{advice} It also holds {summaries}"


def _projection_panel(report: Report) -> list[Block]:
    projection = report.projection
    shown, n_rows = len(projection.codes), report.basis.n_rows
    caption = "Each mark is a row."
    if shown != n_rows:
        caption = f"Each mark is one of {shown:,} sampled rows."
    if projection.variance_share < defaults.PROJECTION_FAITHFUL_SHARE:
        caption += (
            f" This flat view keeps {words.percent(projection.variance_share)} of the variation, "
            "so clusters that overlap here may still be apart."
        )
    legend = [
        cluster_cell(report, label, at) for at, label in report.explanation.shown_clusters.items()
    ]
    if report.evaluation.coverage < 1:
        legend.append(Cell("In no cluster", cluster=-1))
    description = "A scatter plot of the rows in two dimensions, coloured by cluster."
    figure = Picture(partial(projection_plot, projection), description)
    return [panel("A map of the rows", figure, Bullets(legend, "legend"), note(caption))]


def _columns(report: Report) -> Group:
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    in_space = set(report.features)
    for name, role in report.roles.items():
        if role not in _FEATURE_ROLES:
            groups[report.left_out[name], "not as a feature"].append(name)
        else:
            use = "for distances, and described" if name in in_space else "described only"
            if name in report.basis.passed_over:
                use += f": {report.left_out[name]}"
            groups[_FEATURE_ROLES[role], use].append(name)
    rows = [cells(words.listing(names, 60), role, use) for (role, use), names in groups.items()]
    return section("Which columns were used?", Table(cells("Columns", "Read as", "Used"), rows))
