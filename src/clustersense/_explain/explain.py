"""The `explain` verb."""

from collections.abc import Mapping
from typing import Any, Unpack

from clustersense._data.dataset import Dataset, no_usable_feature
from clustersense._data.labelings import require_labels
from clustersense._data.sample import Sample
from clustersense._explain.findings import Findings
from clustersense._explain.names import name_clusters
from clustersense._explain.outcomes import measure_outcomes
from clustersense._explain.reasons import ByFeature, FeatureComparison, give_reasons
from clustersense._explain.result import Explanation
from clustersense._explain.rules.rule import Rule
from clustersense._explain.sentences import cluster_sentence
from clustersense._load import Options, load_anywhere
from clustersense._results import pitfalls
from clustersense._results.result import Basis, keyed
from clustersense._stats.divergence import Divergence
from clustersense._utils.types import Names
from clustersense.metrics._jsd import Profile, Scoring

_EXACT_MEDIAN_ROWS = 1_000_000  # an exact median fetches its whole bin, which must stay small
_LOW_JSD = 0.25
_GOOD_RULE = 0.75
_MOST_CLUSTERS_FOR_COMBINATIONS = 60


def explain(
    data: Any,
    labels: Any,
    *,
    outcomes: Names = None,
    text: Names = None,
    top: int | None = 3,
    names: Mapping[Any, str] | None = None,
    quote_rows: bool = True,
    identify_by: str | None = None,
    penalty: str | None = "linear",
    full_size: int | None = None,
    bins: int | None = None,
    **options: Unpack[Options],
) -> Explanation:
    """What makes each cluster distinct?

    `outcomes`: columns that the clustering did not see, such as churn, to compare between clusters.
    `text`: free-text columns, whose words become features.
    `top`: how many features count towards a cluster's score and sentence; None scores them all.
    `names`: your own names for clusters, by label.
    `quote_rows`: whether the result holds a few typical and borderline rows of the data.
    `identify_by`: an identifier column to quote with those rows; by default none is.
    `penalty`: how small clusters are marked down in the score: "linear", "sigmoid", "log" or None.
    `full_size`: the size from which the linear penalty ends; 5% of the rows or 20, if more.
    `bins`: a number of equal-width bins, in place of the adaptive ones.
    """
    scoring = Scoring(top, penalty, full_size, bins)
    dataset = load_anywhere(
        data,
        require_labels(labels),
        outcomes=outcomes,
        text=text,
        identify_by=identify_by,
        **options,
    )
    return explain_dataset(dataset, scoring, names, quote_rows)


def explain_dataset(
    dataset: Dataset, scoring: Scoring, names: Mapping[Any, str] | None, quote_rows: bool
) -> Explanation:
    if not dataset.seen:
        raise no_usable_feature(dataset.set_aside)
    partition, findings = dataset.partition, _findings(dataset, scoring)
    labels, profile, accounts = partition.labels, findings.profile, findings.accounts
    is_vast = dataset.remote is not None and partition.n_rows > _EXACT_MEDIAN_ROWS
    differences = give_reasons(
        accounts,
        findings.fine,
        findings.twins,
        scoring.top or 3,
        None if is_vast else dataset.chunks,
    )
    sentences = [
        cluster_sentence(
            labels[c],
            int(partition.sizes[c]),
            partition.n_rows,
            differences[c],
            account.divergence.jsd.max(),
            _combination(findings, c),
        )
        for c, account in enumerate(accounts)
    ]
    notices = pitfalls.about_partition(partition) + pitfalls.about_features(profile, scoring)
    return Explanation(
        jsd=keyed(labels, (ByFeature(profile.bins.positions, a.jsd) for a in accounts)),
        intervals=keyed(labels, (ByFeature(profile.bins.positions, a.interval) for a in accounts)),
        sentences=keyed(labels, sentences),
        differences=keyed(labels, differences),
        names=keyed(labels, name_clusters(labels, differences, names)),
        outcomes=measure_outcomes(dataset),
        score=profile.score(scoring, dataset.seen),
        sizes=keyed(labels, partition.sizes.tolist()),
        quotes_rows=quote_rows,
        findings=findings,
        basis=Basis.of(dataset, distances=False),
        notices=(*dataset.notices, *notices),
        library=dataset.source.library,
    )


def _findings(dataset: Dataset, scoring: Scoring) -> Findings:
    fine = Profile.of(dataset)
    profile = fine if scoring.bins is None else Profile.of(dataset, scoring.bins)
    accounts = [
        FeatureComparison(cluster, None, Divergence(*parts), profile.beats_chance[cluster])
        for cluster, parts in enumerate(zip(*profile.divergence, strict=True))
    ]
    return Findings(profile, fine, accounts, Sample.of(dataset))


def _combination(findings: Findings, cluster: int) -> Rule | None:
    """The rule of a cluster that no feature sets apart alone, but several do together."""
    is_faint = findings.accounts[cluster].divergence.jsd.max() < _LOW_JSD
    if not (is_faint and 1 < len(findings.accounts) <= _MOST_CLUSTERS_FOR_COMBINATIONS):
        return None
    rule = findings.rule(cluster)
    is_good = rule.is_informative and min(rule.precision_interval[0], rule.coverage) >= _GOOD_RULE
    return rule if is_good and len(rule.features) > 1 else None
