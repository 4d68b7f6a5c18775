"""A paragraph on what was done, for a paper's methods section."""

from collections.abc import Iterator

from clustersense import _defaults as defaults
from clustersense._evaluate.evaluate import Evaluation
from clustersense._explain.result import Explanation
from clustersense._report.trust import Trust
from clustersense._results.result import Basis
from clustersense._utils import words


def describe_methods(
    evaluation: Evaluation, explanation: Explanation, trust: Trust, maker: str | None, seed: int
) -> str:
    """`maker` is the method that made the clusters, if they were not given. Only what ran is told."""
    from clustersense import __version__

    basis = evaluation.basis
    clusters = words.count(len(evaluation.sizes), "cluster")
    origin = f"found by {maker}" if maker else "given in advance"
    sentences = [
        f"We assessed {clusters} of {basis.n_rows:,} rows, {origin}, with clustersense {__version__} (seed {seed}).",
        *_data(basis, explanation),
        *_features(explanation),
        *_scores(evaluation),
        *_checks(trust),
    ]
    return " ".join(sentences)


def _data(basis: Basis, explanation: Explanation) -> Iterator[str]:
    if outside := basis.n_rows - sum(explanation.sizes.values()):
        yield f"Of these rows, {outside:,} lay in no cluster."
    if basis.layer:
        yield f"The features were those of the AnnData's matrix {basis.layer}."
    if basis.is_weighted:
        yield "Rows were weighted, and tests used the effective sample size (Kish 1965)."


def _features(explanation: Explanation) -> Iterator[str]:
    yield (
        f"Each of {words.count(len(explanation.bins.names), 'feature')} was compared between each cluster and "
        "all other rows by the Jensen-Shannon divergence (Lin 1991) of its binned values, corrected for chance. "
        "Differences were tested by a G-test, at a family-wise error rate of "
        f"{defaults.JSD_FALSE_ALARMS:.0%} over all clusters and features (Šidák 1967)."
    )
    yield (
        "For features that made the clusters, such tests describe the clusters and do not "
        "show that they exist (Gao, Bien and Witten 2024)."
    )
    if explanation.outcomes:
        yield "Outcomes were compared by tests of their shares or means, with Holm's (1979) correction."


def _scores(evaluation: Evaluation) -> Iterator[str]:
    basis = evaluation.basis
    metric = "Gower's (1971)" if evaluation.metric == "gower" else evaluation.metric.capitalize()
    place = f"on {words.count(len(basis.features), 'column')}, " if basis.features else ""
    yield f"{metric} distances were taken {place}{basis.where}."
    if "silhouette" in evaluation.undefined:
        return
    how = "estimated from a stratified sample" if evaluation.intervals else "computed exactly"
    yield f"The silhouette (Rousseeuw 1987) was {how}."
    if evaluation.comparison:
        yield "Agreement with reference labels was measured by the adjusted Rand index (Hubert and Arabie 1985)."


_STRUCTURE_TESTS = {
    "valley": "dips in density",
    "borders": "the clarity of borders against simulated tables with no groups",
    "tightness": "tightness against Gaussian-copula references",
}


def _checks(trust: Trust) -> Iterator[str]:
    structure = trust.structure
    if structure.tests:
        tests = words.listing([_STRUCTURE_TESTS[name] for name in structure.tests])
        place = f", in {structure.judged_in} rather than on the map" if structure.judged_in else ""
        result = words.p_value(structure.p_value)
        yield f"Natural groups were tested for in {structure.rows_used:,} rows{place}, by {tests} ({result})."
    if structure.found:
        yield "Neighbouring clusters were counted as one natural group unless the density fell between them."
    if choice := trust.choice:
        yield (
            f"Numbers of clusters up to {max(choice.curves['inertia'])} were compared with {choice.clusterer} "
            f"in {choice.rows_used:,} rows, by seven criteria including "
            "the gap statistic (Tibshirani, Walther and Hastie 2001)."
        )
    if stability := trust.stability:
        role = ", standing in for the original method" if trust.stand_in else ""
        yield (
            f"Stability was each cluster's mean Jaccard overlap (Hennig 2007) over {stability.resamples} "
            f"bootstrap resamples of {stability.rows_used:,} rows, refitted with {stability.clusterer}{role}."
        )
    else:
        yield "Stability was not assessed."
