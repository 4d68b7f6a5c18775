"""The parts of an explanation that people act on: contrasts, outcomes, rules and example rows."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from clustersense._data.labels import Label
from clustersense._explain.examples import Example
from clustersense._explain.outcomes import Outcome
from clustersense._explain.result import Explanation
from clustersense._explain.rules.rule import Rule
from clustersense._render.blocks import (
    Block,
    Bullets,
    Cell,
    Group,
    Table,
    Text,
    cells,
    note,
    section,
)
from clustersense._render.pages.common import cluster_cell, score_cell, share_cell
from clustersense._utils import words


def sections(explanation: Explanation) -> Iterator[Block]:
    details = explanation.details.values()
    if any(own.contrast for own in details):
        yield _contrasts(explanation)
    if explanation.outcomes:
        yield outcomes(explanation)
    if any(own.rule for own in details):
        yield _rules(explanation)
    if quotes_rows(explanation):
        yield _examples(explanation)


def quotes_rows(explanation: Explanation) -> bool:
    return any(own.typical for own in explanation.details.values())


def _contrasts(explanation: Explanation) -> Group:
    sentences: dict[frozenset[Label], Cell] = {}
    for at, label in explanation.shown_clusters.items():
        if contrast := explanation.details[label].contrast:
            pair = frozenset([label, contrast.other])
            sentences.setdefault(pair, Cell(contrast.sentence, cluster=at))
    return section(
        "How does each differ from its nearest neighbour?",
        Bullets(list(sentences.values()), "marked"),
        note("A pair that are each other's nearest is listed once."),
    )


def outcomes(explanation: Explanation) -> Group:
    blocks: list[Block] = []
    for name, by_cluster in explanation.outcomes.items():
        blocks += [
            Text(outcome_heading(explanation, name), "heading"),
            _outcome_table(explanation, by_cluster),
        ]
    method = note(
        "The clustering did not see these columns, so a difference is evidence that the segments matter. "
        "Ranges are 95% intervals. An effect of 0.2 is small, and 0.8 large. "
        "The tests allow for the number of comparisons."
    )
    return section("Do they differ in outcomes?", *blocks, method)


def outcome_heading(explanation: Explanation, name: str) -> str:
    question = explanation.questions.get(name.partition(" = ")[0])
    return f"{name}: {question}" if question else name


def _outcome_table(explanation: Explanation, by_cluster: Mapping[Label, Outcome]) -> Table:
    first = next(iter(by_cluster.values()))
    headers = cells("Cluster", first.kind.capitalize(), "Other rows", "Effect", "Beyond chance?")
    rows = []
    for at, label in explanation.shown_clusters.items():
        outcome = by_cluster[label]
        rows.append([cluster_cell(explanation, label, at), *_outcome_cells(outcome)])
        if outcome.share_of_total is not None and not math.isnan(outcome.share_of_total):
            of_rows = f"from {words.percent(explanation.shares[label])} of the rows"
            rows[-1].append(share_cell(outcome.share_of_total, of_rows))
    return Table(headers + cells("Share of the total") * (len(rows[0]) > len(headers)), rows)


def outcome_figure(outcome: Outcome, value: float) -> str:
    if math.isnan(value):
        return "–"
    return words.percent(value) if outcome.kind == "share" else words.number(value)


def _outcome_cells(outcome: Outcome) -> list[Cell]:
    figure = partial(outcome_figure, outcome)
    low, high = map(figure, outcome.interval)
    interval = f"{low} to {high}" if outcome.rows > 1 else ""
    return [
        Cell(figure(outcome.value), interval, value=outcome.value),
        Cell(figure(outcome.others), value=outcome.others),
        score_cell(outcome.effect_size),
        _verdict_cell(outcome),
    ]


def _verdict_cell(outcome: Outcome) -> Cell:
    if not outcome.has_data:
        return Cell("no data")
    return Cell("yes" if outcome.differs else "no", words.p_value(outcome.p_value))


def _rules(explanation: Explanation) -> Group:
    panels = [
        Group(
            "panel",
            cluster_cell(explanation, label, at),
            _rule_blocks(explanation.details[label].rule),
        )
        for at, label in explanation.shown_clusters.items()
    ]
    return section(
        "How do I find them in a database?",
        Text(
            "Each rule is tested on rows that it was not made from. "
            "A missing value fails a condition, unless the condition says otherwise."
        ),
        *panels,
    )


def _rule_blocks(rule: Rule | None) -> list[Block]:
    if rule is None or not rule.is_informative:
        return [Text("No short rule finds these rows clearly better than chance.")]
    low, high = map(words.percent, rule.precision_interval)
    quality = (
        f"{words.percent(rule.precision)} of the rows that it finds are in this cluster "
        f"({low} to {high}), and it finds {words.percent(rule.coverage)} of the cluster."
    )
    notes = map(note, [*rule.requirements, quality])
    return [Text(f"Rows where {rule.words}."), Text(rule.sql, "code"), *notes]


def _examples(explanation: Explanation) -> Group:
    groups = []
    for at, label in explanation.shown_clusters.items():
        details = explanation.details[label]
        rows = [_example_row("typical", example) for example in details.typical]
        rows += [
            _example_row(f"near {explanation.name_of(e.neighbour)}", e) for e in details.borderline
        ]
        table = Table(cells("Row", *details.typical[0].values), rows)
        groups.append(Group("details", cluster_cell(explanation, label, at), [table]))
    return section(
        "What do their rows look like?",
        Text(
            "These rows are quoted from the data: each cluster's most typical, and those nearest "
            "to another cluster. Rows are counted from 1."
        ),
        *groups,
    )


def _example_row(kind: str, example: Example) -> list[Cell]:
    return [Cell(str(example.row + 1), kind), *map(_value_cell, example.values.values())]


def _value_cell(value: Any) -> Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Cell(words.number(value, 6), value=value)
    return Cell("(missing)" if value is None else str(value))
