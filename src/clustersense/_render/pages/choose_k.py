"""The layout of a choice of k."""

from collections.abc import Iterator

from clustersense._render.blocks import (
    Block,
    Cell,
    Group,
    Table,
    Text,
    cells,
    note,
    panel,
    section,
    side_by_side,
)
from clustersense._render.pages.common import picture, sample_sentence, space_sentence
from clustersense._utils import words
from clustersense._validate.choose_k import Choice

# For each method: its title, the curve that it reads, and what it looks for.
METHODS = {
    "elbow": ("Elbow", "inertia", "where the spread stops falling fast"),
    "silhouette": ("Silhouette", "silhouette", "the highest; it favours few clusters"),
    "gap": ("Gap statistic", "gap", "where the lead over even data stops growing"),
    "stability": ("Stability", "stability", "the largest k that is as repeatable as any"),
    "bic": ("BIC", "bic", "the lowest; AIC is dashed. Skew inflates both"),
    "calinski_harabasz": ("Calinski-Harabasz", "calinski_harabasz", "the highest"),
    "davies_bouldin": ("Davies-Bouldin", "davies_bouldin", "the lowest"),
}


def brief(choice: Choice) -> Iterator[Block]:
    yield Text(headline(choice), "lead")
    yield _votes(choice)
    yield note(f"{_method_note(choice)} {space_sentence(choice.basis)}")


def full(choice: Choice) -> Iterator[Block]:
    yield section("How many clusters are there?", Text(headline(choice), "lead"), *body(choice))


def headline(choice: Choice) -> str:
    runner_up = f" The runner-up is {choice.runner_up}." if choice.runner_up else ""
    return f"Recommended: k = {choice.k}. {choice.reason}{runner_up}"


def body(choice: Choice) -> Iterator[Block]:
    curves = [
        panel(
            title,
            picture(
                "choosing.curve_plot",
                f"{title} by k. It chooses {choice.votes[method] or 'none'}.",
                choice,
                method,
            ),
            detail=aim,
        )
        for method, (title, _, aim) in METHODS.items()
    ]
    flow = picture("flows.sweep_plot", "How rows move between clusters as k grows.", choice)
    caption = note(
        "Each column is one k, and each block a cluster. Clean splits are a good sign; tangles are not."
    )
    yield side_by_side(
        panel("What each method chooses", _votes(choice)),
        panel("How rows move as k grows", flow, caption),
    )
    yield Group("details", Cell("Each method's curve"), [side_by_side(*curves)])
    yield note(_method_note(choice))


def _method_note(choice: Choice) -> str:
    tried = list(choice.curves["inertia"])
    span = (
        f"{tried[0]} to {tried[-1]}"
        if len(tried) == tried[-1] - tried[0] + 1 > 2
        else words.listing(tried, 12)
    )
    return f"Tried k = {span} with {choice.clusterer}.{sample_sentence(choice.rows_used, choice.basis)}"


def _votes(choice: Choice) -> Table:
    def agreement(vote: int | None) -> str:
        return "no answer" if vote is None else "agrees" if vote == choice.k else "disagrees"

    rows = [
        [Cell(METHODS[method][0]), Cell(str(vote or "–"), value=vote or 0), Cell(agreement(vote))]
        for method, vote in choice.votes.items()
    ]
    return Table(cells("Method", "k", f"With k = {choice.k}"), rows)
