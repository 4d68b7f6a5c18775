"""The report's verdict, "Why this k?" and "Can I trust it?"."""

from collections.abc import Iterator

from clustersense import _defaults as defaults
from clustersense._render.audience import Audience
from clustersense._render.blocks import Block, Bullets, Cell, Group, Text, cells, note, section
from clustersense._render.pages import check_structure, choose_k, segment, stability
from clustersense._render.pages.common import sample_sentence, space_sentence
from clustersense._report.report import Report
from clustersense._utils import words
from clustersense._validate.choose_k import Choice


def evidence(report: Report) -> list[str]:
    trust = report.trust
    origin = [report.origin.note] if report.origin else []
    stable = (
        stability.headline(trust.stability, trust.stand_in, halves_differ=_halves_differ(report))
        if trust.stability
        else "Stability was not assessed."
    )
    return [*origin, *trust.verdict.evidence, stable]


def verdict(report: Report, audience: Audience) -> Group:
    trust = report.trust
    basis = space_sentence(trust.structure.basis, audience)
    if report.evaluation.suggested_features:
        basis += " The labels seem to come from these alone, so they are judged there."
    blocks: list[Block] = [
        Text(trust.verdict.meaning, "lead"),
        Bullets(cells(*evidence(report))),
        note(basis),
    ]
    return Group("verdict", Cell(f"Verdict: {report.verdict}"), blocks)


def sections(report: Report, audience: Audience) -> Iterator[Block]:
    trust, structure = report.trust, report.trust.structure
    search = report.origin.search if report.origin else None
    if search:
        yield section("Why this k?", *segment.body(search))
    elif trust.choice:
        lead = Text(_against_choice(len(report.evaluation.sizes), trust.choice), "lead")
        yield section("Why this k?", lead, *choose_k.body(trust.choice))
    sample = sample_sentence(structure.rows_used, structure.basis)
    blocks: list[Block] = [
        Text(check_structure.headline(structure) + sample, "lead"),
        check_structure.findings(structure),
    ]
    if trust.stability:
        blocks += stability.body(
            trust.stability, trust.stand_in, halves_differ=_halves_differ(report)
        )
    refit = audience.message(trust.refit_notice)
    blocks.append(Text(refit, "note" if trust.stability else "plain"))
    yield section("Can I trust it?", *blocks)


def _against_choice(k: int, choice: Choice) -> str:
    these = f"These labels have k = {words.count(k, 'cluster')}."
    if choice.k == 1:
        text = f"{these} With no natural groups, no number is the right one: choose one that you can act on."
        if choice.runner_up and not _is_at_the_top(choice.runner_up, choice):
            text += f" If the rows must be cut, the methods lean towards {choice.runner_up}."
        return text
    if choice.k == k:
        return f"{these} That is also the recommended number. {choice.reason}"
    if _is_at_the_top(choice.k, choice):
        return (
            f"{these} The methods point to no number in the range that was tried, up to {choice.k}."
        )
    n_votes = sum(vote == k for vote in choice.votes.values())
    leaning = f"For {choice.clusterer}, the methods lean towards k = {choice.k}"
    return f"{these} {leaning}; {n_votes or 'none'} of them chose {k}."


def _is_at_the_top(k: int, choice: Choice) -> bool:
    """Such a k says where the search stopped, and nothing about the table."""
    return k == max(choice.curves["inertia"])


def _halves_differ(report: Report) -> bool:
    search = report.origin.search if report.origin else None
    return search is not None and search.reproducibility < defaults.COMES_BACK_ARI
