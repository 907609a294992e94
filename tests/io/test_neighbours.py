"""Clusters of edges and along tracts. Those of images are in tests/io/images/test_maps.py."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components

from eivfit.io.neighbours import neighbours
from eivfit.io.scans.connectome import MatrixSpace
from eivfit.io.tables.segments import segment_means


def clusters(names, chosen, spaces=()):
    columns = np.array([names.index(name) for name in chosen], dtype=int)
    return neighbours(names, spaces).clusters(columns).tolist()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_edges_that_share_a_node_and_a_sign_cluster_in_any_order(directed, seed):
    rng, space = np.random.default_rng(seed), MatrixSpace(list("abcdefghijklmnopqrst"), directed)
    names = rng.permutation(space.columns)[:150].tolist()
    columns, values = rng.choice(150, 20, replace=False), rng.normal(size=20)
    ends = [set(re.findall("[a-z]", names[column])) for column in columns]
    touching = np.array([[bool(a & b) for a in ends] for b in ends])
    expected = connected_components(touching & (np.outer(values, values) > 0))[1]
    assert neighbours(names, [space]).clusters(columns, values).tolist() == expected.tolist()


def test_segments_cluster_within_a_measure_and_a_tract():
    places = pd.DataFrame([(1, tract, node) for tract in ("A 1", "B") for node in range(12)])
    names = list(segment_means(pd.DataFrame({"fa": np.ones(24), "md": 1.0}), places, 12))
    chosen = ["fa:A 1:9", "fa:A 1:10", "fa:A 1:12", "fa:B:1", "fa:B:12", "md:A 1:1", "md:A 1:11"]
    assert clusters(names, chosen) == [0, 0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("stem", ["cca_", "rcst_", "FA.Left Arcuate.", "CST_L_node"])
def test_a_wide_tables_nodes_cluster_but_not_across_one_that_was_left_out(stem):
    names = ["age", "sex", *(f"{stem}{node}" for node in range(20) if node != 5)]
    chosen = ["age", "sex", *(f"{stem}{node}" for node in (3, 4, 6, 10, 9))]
    assert clusters(names, chosen) == [0, 1, 2, 2, 3, 4, 4]
    assert clusters(names, []) == []


@pytest.mark.parametrize(
    "stem", ["x", "X_", "parcel_", "roi.", "bdi_", "LH_Vis_", "tract_", "node_", "fa:", "search_"]
)
def test_other_numbered_columns_have_no_neighbours(stem):
    assert neighbours([f"{stem}{number}" for number in range(1, 101)]) is None


def test_a_tracts_few_branches_are_not_its_nodes():
    assert neighbours(["SLF_1", "SLF_2", "SLF_3"]) is None


def test_spaces_and_tracts_of_one_side_stay_apart():
    spaces = [MatrixSpace(list(parcels), False) for parcels in ("abc", "def")]
    names = ["d--e", "fa:T:1", "a--b", "age", "e--f", "fa:T:2", "a--c"]
    assert clusters(names, names, spaces) == [0, 1, 2, 3, 0, 1, 2]
    assert neighbours(["age"], spaces) is None
