"""One function per command. Its signature and docstring are the command's help."""

from importlib.resources import as_file, files
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

import clustersense as cs
from clustersense.cli.options import (
    DEFAULT_COMMON,
    DEFAULT_READING,
    Common,
    File,
    Json,
    Reading,
    column_names,
    k_values,
    noise_label,
)
from clustersense.cli.output import check_report_path, emit, open_for_labelling, write_rows

app = App(
    name="clustersense",
    help=cs.__doc__,
    version=cs.__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=(), show_default=False),
)

Labels = Annotated[str, Parameter(help="The column that holds each row's cluster.")]
Reference = Annotated[str | None, Parameter(help="A column of known groups to compare with.")]
Metric = Annotated[
    str, Parameter(help="The distance for silhouette and Dunn: any of scikit-learn's.")
]
Top = Annotated[int, Parameter(help="How many features describe and score each cluster.")]
Family = Annotated[
    str | None, Parameter(help="A built-in clusterer: kmeans, gmm, ward, spectral or hdbscan.")
]
KValues = Annotated[
    str, Parameter(alias="-k", help="The numbers of clusters to try, such as 4, 2-8 or 3,5,8.")
]
MinSize = Annotated[
    float | None, Parameter(help="The least size of a cluster: rows or, below 1, a share.")
]
LabelledRows = Annotated[
    Path | None,
    Parameter(alias="-o", help="Write the rows with their segment: .csv, .xlsx or .parquet."),
]
Page = Annotated[
    Path | None, Parameter(alias="-o", help="Where to write the report: .html, .md or .json.")
]


@app.command(sort_key=0)
def demo(*, output: Page = Path("penguins.html"), json: Json = False) -> None:
    """Write the report on the bundled Palmer penguins."""
    check_report_path(output)
    with as_file(files("clustersense.cli") / "penguins.csv") as path:
        measurements = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
        result = cs.report(path, "species", features=measurements, title="Palmer penguins")
        emit(result, json, output and result.save(output))


@app.command(sort_key=1)
def report(
    file: File,
    /,
    *,
    labels: Annotated[
        str | None,
        Parameter(help="The column that holds each row's cluster. Without it, segments are found."),
    ] = None,
    reference: Reference = None,
    clusterer: Family = None,
    output: Page = None,
    title: Annotated[str | None, Parameter(help="The report's heading.")] = None,
    metric: Metric = "euclidean",
    top: Top = 3,
    json: Json = False,
    common: Common = DEFAULT_COMMON,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Explain and score the clusters, on one page that you can send on."""
    check_report_path(output, file)
    result = cs.report(
        reading.of(file),
        labels,
        reference=reference,
        clusterer=clusterer,
        metric=metric,
        top=top,
        title=title,
        **common.options(),
    )
    emit(result, json, output and result.save(output))


@app.command(sort_key=2)
def evaluate(
    file: File,
    /,
    *,
    labels: Labels,
    reference: Reference = None,
    metric: Metric = "euclidean",
    json: Json = False,
    common: Common = DEFAULT_COMMON,
    reading: Reading = DEFAULT_READING,
) -> None:
    """How good is this clustering?"""
    emit(
        cs.evaluate(
            reading.of(file), labels, reference=reference, metric=metric, **common.options()
        ),
        json,
    )


@app.command(sort_key=3)
def explain(
    file: File,
    /,
    *,
    labels: Labels,
    top: Top = 3,
    penalty: Annotated[
        str,
        Parameter(help="How the score marks small clusters down: linear, sigmoid, log or none."),
    ] = "linear",
    full_size: Annotated[
        int | None, Parameter(help="The size at which the linear penalty ends.")
    ] = None,
    bins: Annotated[int | None, Parameter(help="Use this many equal-width bins.")] = None,
    json: Json = False,
    common: Common = DEFAULT_COMMON,
    reading: Reading = DEFAULT_READING,
) -> None:
    """What makes each cluster distinct?"""
    result = cs.explain(
        reading.of(file),
        labels,
        top=top,
        penalty=penalty,
        full_size=full_size,
        bins=bins,
        **common.options(),
    )
    emit(result, json)


@app.command(sort_key=4)
def compare(
    file: File,
    first: Annotated[str, Parameter(help="The column of reference labels.")],
    second: Annotated[str, Parameter(help="The column of labels to compare with them.")],
    /,
    *,
    noise: Annotated[str, Parameter(help='The label of rows in no cluster, or "none".')] = "auto",
    json: Json = False,
    reading: Reading = DEFAULT_READING,
) -> None:
    """How far do two labelings agree?"""
    emit(cs.compare(first, second, data=reading.of(file), noise=noise_label(noise)), json)


@app.command(sort_key=5)
def choose_k(
    file: File,
    /,
    *,
    k: KValues = "1-12",
    clusterer: Family = None,
    min_size: MinSize = None,
    references: Annotated[int, Parameter(help="Reference sets for the gap statistic.")] = 20,
    resamples: Annotated[int, Parameter(help="Resamples for the stability method.")] = 20,
    json: Json = False,
    common: Common = DEFAULT_COMMON,
    reading: Reading = DEFAULT_READING,
) -> None:
    """How many clusters are there?"""
    result = cs.choose_k(
        reading.of(file),
        k_values(k),
        clusterer=clusterer,
        min_size=min_size,
        references=references,
        resamples=resamples,
        **common.options(),
    )
    emit(result, json)


@app.command(sort_key=6)
def stability(
    file: File,
    /,
    *,
    k: Annotated[
        int | None, Parameter(alias="-k", help="The number of clusters. By default, it is chosen.")
    ] = None,
    clusterer: Family = None,
    resamples: Annotated[int, Parameter(help="How many bootstrap samples to recluster.")] = 100,
    json: Json = False,
    common: Common = DEFAULT_COMMON,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Would these clusters come back in another sample?"""
    emit(
        cs.stability(reading.of(file), clusterer, k=k, resamples=resamples, **common.options()),
        json,
    )


@app.command(sort_key=7)
def check_structure(
    file: File,
    /,
    *,
    clusterer: Family = None,
    references: Annotated[int, Parameter(help="How many look-alike tables to cluster.")] = 19,
    json: Json = False,
    common: Common = DEFAULT_COMMON,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Does this table have natural groups at all?"""
    emit(
        cs.check_structure(
            reading.of(file), clusterer=clusterer, references=references, **common.options()
        ),
        json,
    )


@app.command(sort_key=8)
def segment(
    file: File,
    /,
    *,
    k: Annotated[
        str | None,
        Parameter(alias="-k", help="Limit the number of segments, such as 4, 2-8 or 3,5,8."),
    ] = None,
    min_size: MinSize = None,
    output: LabelledRows = None,
    json: Json = False,
    common: Common = DEFAULT_COMMON,
    reading: Reading = DEFAULT_READING,
) -> None:
    """What are the natural groups?"""
    source = open_for_labelling(reading.of(file), common.options(), output)
    result = cs.segment(
        source,
        k=k_values(k) if k else None,
        min_size=5 if min_size is None else min_size,
        **common.options(),
    )
    emit(result, json, write_rows(source, {"segment": result.labels}, output))


@app.command(sort_key=9)
def tune(
    file: File,
    /,
    *,
    alpha: Annotated[
        float, Parameter(help="The weight of the JSD score against silhouette, from 0 to 1.")
    ] = 0.3,
    k: KValues = "2-12",
    clusterer: Annotated[
        tuple[str, ...],
        Parameter(help="Try only this family: kmeans, gmm, ward, spectral or hdbscan."),
    ] = (),
    min_size: MinSize = 0.02,
    output: LabelledRows = None,
    json: Json = False,
    common: Common = DEFAULT_COMMON,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Which clustering is both compact and explainable?"""
    source = open_for_labelling(reading.of(file), common.options(), output)
    result = cs.tune(
        source,
        column_names(clusterer) or None,
        alpha=alpha,
        k=k_values(k),
        min_size=min_size or 0,
        **common.options(),
    )
    emit(result, json, write_rows(source, {"segment": result.labels}, output))
