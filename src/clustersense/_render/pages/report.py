"""The layout of the whole report."""

from collections import defaultdict
from collections.abc import Iterator

from clustersense._render.blocks import (
    Block,
    Bullets,
    Cell,
    Group,
    Table,
    cells,
    note,
    panel,
    section,
    side_by_side,
)
from clustersense._render.pages import actions, trust
from clustersense._render.pages import compare as agreement
from clustersense._render.pages import evaluate as scores
from clustersense._render.pages import explain as clusters
from clustersense._render.pages.common import cluster_cell, picture, warning_list
from clustersense._render.selection import shown_clusters
from clustersense._report.report import Report
from clustersense._utils import words

_MAIN_SCORES = ("silhouette", "jsd", "davies_bouldin", "ari")
_QUOTES = (
    "This report quotes a few rows of the data. To leave them out before you send it on, "
    "make it with --no-rows (in Python: quote_rows=False)."
)
_NO_QUOTES = "This report quotes no rows of the data."
_FEATURE_ROLES = {"number": "numbers", "category": "categories", "date": "dates"}


def brief(report: Report) -> Iterator[Block]:
    evaluation = report.evaluation
    yield trust.verdict(report)
    yield from clusters.in_short(report.explanation)
    yield scores.table(
        evaluation, [n for n in _MAIN_SCORES if n in evaluation.scores], meanings=False
    )
    yield note(scores.scope(evaluation))


def full(report: Report) -> Iterator[Block]:
    yield trust.verdict(report)
    yield note(_QUOTES if report.explanation.typical else _NO_QUOTES)
    yield clusters.overview(report.explanation)
    if report.warnings:
        yield section("What should I watch out for?", *warning_list(report.warnings))
    yield clusters.cards(report.explanation)
    yield from actions.sections(report.explanation)
    yield clusters.grid(report.explanation)
    pictures = side_by_side(*_projection_panel(report), *scores.silhouette_panel(report.evaluation))
    yield scores.score_section(report.evaluation, pictures)
    yield from trust.sections(report)
    if report.evaluation.comparison:
        yield from agreement.full(report.evaluation.comparison, "Do they match the reference?")
    yield _columns(report)


def _projection_panel(report: Report) -> list[Block]:
    projection = report.projection
    shown, n_rows = len(projection.codes), report.basis.n_rows
    caption = (
        "Each mark is a row." if shown == n_rows else f"Each mark is one of {shown:,} sampled rows."
    )
    if projection.variance_share < 0.995:
        caption += (
            f" This flat view keeps {words.percent(projection.variance_share)} of the variation, "
            "so clusters that overlap here may still be apart."
        )
    legend = [cluster_cell(label, at) for at, label in shown_clusters(report.explanation).items()]
    legend += [Cell("In no cluster", cluster=-1)] * (report.evaluation.coverage < 1)
    description = "A scatter plot of the rows in two dimensions, coloured by cluster."
    figure = picture("geometry.projection_plot", description, projection)
    return [panel("A map of the rows", figure, Bullets(legend, "legend"), note(caption))]


def _columns(report: Report) -> Group:
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    in_space = set(report.features)
    for name, role in report.roles.items():
        if role not in _FEATURE_ROLES:
            groups[report.left_out[name], "not as a feature"].append(name)
        else:
            use = "for distances, and described" if name in in_space else "described only"
            groups[_FEATURE_ROLES[role], use].append(name)
    rows = [cells(words.listing(names, 60), role, use) for (role, use), names in groups.items()]
    return section("Which columns were used?", Table(cells("Columns", "Read as", "Used"), rows))
