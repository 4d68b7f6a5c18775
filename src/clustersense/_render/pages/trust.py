"""The report's verdict, "Why this k?" and "Can I trust it?"."""

from collections.abc import Iterator

from clustersense._render.blocks import Block, Bullets, Cell, Group, Text, cells, note, section
from clustersense._render.pages import check_structure as natural_groups
from clustersense._render.pages import choose_k as number_of_clusters
from clustersense._render.pages import segment as segments
from clustersense._render.pages import stability as resamples
from clustersense._render.pages import tune as leaderboard
from clustersense._render.pages.common import sample_sentence, space_sentence
from clustersense._report.report import Report
from clustersense._segment.segment import Segmentation
from clustersense._segment.tune import Tuning
from clustersense._utils import words
from clustersense._validate.choose_k import Choice


def verdict(report: Report) -> Group:
    trust = report.trust
    evidence = [report.origin.note] if report.origin else []
    evidence += trust.verdict.evidence
    evidence += (
        [resamples.headline(trust.stability)]
        if trust.stability
        else ["Stability was not assessed."]
    )
    basis = space_sentence(trust.structure.basis)
    if report.evaluation.suggested_features:
        basis += " The labels seem to come from these alone, so they are judged there."
    blocks: list[Block] = [
        Text(trust.verdict.meaning, "lead"),
        Bullets(cells(*evidence)),
        note(basis),
    ]
    return Group("verdict", Cell(f"Verdict: {report.verdict}"), blocks)


def sections(report: Report) -> Iterator[Block]:
    trust, structure = report.trust, report.trust.structure
    search = report.origin and report.origin.search
    if isinstance(search, Segmentation):
        yield section("Why this k?", *segments.body(search))
    elif isinstance(search, Tuning):
        yield section("Why this k?", *leaderboard.body(search))
    elif trust.choice:
        lead = Text(_against_choice(len(report.evaluation.sizes), trust.choice), "lead")
        yield section("Why this k?", lead, *number_of_clusters.body(trust.choice))
    yield section(
        "Can I trust it?",
        Text(
            natural_groups.headline(structure)
            + sample_sentence(structure.rows_used, structure.basis),
            "lead",
        ),
        natural_groups.findings(structure),
        *(resamples.body(trust.stability) if trust.stability else []),
        Text(trust.refit_note, "note" if trust.stability else "plain"),
    )


def _against_choice(k: int, choice: Choice) -> str:
    these = f"These labels have k = {words.count(k, 'cluster')}."
    if choice.k == 1:
        second = (
            f" If the rows must be cut, the methods lean towards {choice.runner_up}."
            if choice.runner_up
            else ""
        )
        return f"{these} With no natural groups, no number is the right one: choose one that you can act on.{second}"
    if choice.k == k:
        return f"{these} That is also the recommended number. {choice.reason}"
    backers = sum(vote == k for vote in choice.votes.values())
    return f"{these} For {choice.clusterer}, the methods lean towards {choice.k}; {backers or 'none'} chose {k}."
