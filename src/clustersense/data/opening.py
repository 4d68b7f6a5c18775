"""The one door for a verb's data, wherever it is held."""

from dataclasses import replace
from typing import Any, Unpack

from clustersense.data.checks import whole_number
from clustersense.data.dataset import Dataset
from clustersense.data.loading import (
    Names,
    Options,
    as_list,
    check_clusters,
    is_name,
    load,
    opened_if_a_file,
)
from clustersense.data.remote import is_remote
from clustersense.errors import InputError


def load_anywhere(
    data: Any,
    labels: Any = None,
    reference: Any = None,
    *,
    outcomes: Names = None,
    text: Names = None,
    identify_by: str | None = None,
    **options: Unpack[Options],
) -> Dataset:
    """As `load`, for the verbs that can also work on a Dask table or a folder of Parquet files."""
    if not is_remote(data):
        return load(
            data,
            labels,
            reference,
            outcomes=outcomes,
            text=text,
            identify_by=identify_by,
            **options,
        )
    if as_list(text):
        raise InputError("text= needs a table in memory. Pass a sample of this one.")
    from clustersense.data.remote.opening import Sample, open_remote

    space = opened_if_a_file(options.get("space", "auto"))
    named = {
        role: given
        for role, given in (("reference", reference), ("labels", labels))
        if is_name(given)
    }

    def load_sample(sample: Sample) -> Dataset:
        """The labels are numbered across all partitions, so the sample's own do not count."""
        own: Options = {**options, "space": space if sample.space is None else sample.space}
        own["ignore"] = [*as_list(options.get("ignore")), *named.values()]
        dataset = load(sample.data, outcomes=outcomes, identify_by=identify_by, **own)
        return replace(
            dataset,
            roles={
                **dataset.roles,
                **{dataset.source.name(name): role for role, name in named.items()},
            },
        )

    labelings = {"labels": labels} | ({} if reference is None else {"reference": reference})
    seed = whole_number("seed", options.get("seed", 0), 0)
    dataset = open_remote(
        data,
        labelings,
        None if isinstance(space, str) else space,
        options.get("noise", "auto"),
        seed,
        load_sample,
    )
    check_clusters(dataset.partition)
    return replace(dataset, labels_given=labels is not None)
