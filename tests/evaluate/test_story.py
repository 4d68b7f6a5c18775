import numpy as np

import clustersense as cs


def test_the_story_says_what_held_split_and_merged():
    first, second = (np.repeat(list(labels), 50) for labels in ("abbcd", "vwxyy"))
    second[0] = "w"  # one stray row is no flow
    assert {(c.fate, c.first, c.second) for c in cs.compare(first, second).story} == {
        ("held", ("a",), ("v",)),
        ("split", ("b",), ("w", "x")),
        ("merged", ("c", "d"), ("y",)),
    }


def test_nothing_holds_between_unrelated_labelings():
    first, second = np.random.default_rng(0).integers(6, size=(2, 2000))
    assert {change.fate for change in cs.compare(first, second).story} == {"dissolved", "formed"}


def test_clusters_are_never_reshuffled_into_themselves():
    before = [0] * 10 + [4] * 10
    after = [0] * 6 + [4] * 4 + [0] * 3 + [4] * 7
    (change,) = cs.compare(before, after).story
    assert change.sentence == (
        "Cluster 0 and Cluster 4 exchanged rows: 60% of Cluster 0 stayed and 40% went to Cluster 4; "
        "70% of Cluster 4 stayed and 30% went to Cluster 0."
    )
