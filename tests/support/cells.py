"""Simulated single cells: each type has three markers, and the commonest lacks genes that all others have."""

import anndata
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import PCA

N_GENES = 80


def markers_of(position):
    return {f"G{3 * position + at}" for at in range(3)}


def cells(sizes=(300, 200, 100), seed=0):
    rng = np.random.default_rng(seed)
    types = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    rates = np.full((len(sizes), N_GENES), 0.2)
    for position in range(len(sizes)):
        rates[position, 3 * position : 3 * position + 3] = 3
    rates[1:, -4:] = 9
    counts = sparse.csr_matrix(rng.poisson(rates[types]).astype(np.float32))
    obs = pd.DataFrame(
        {
            "type": pd.Categorical([f"T{own}" for own in types]),
            "batch": pd.Categorical(rng.choice(["a", "b"], len(types))),
            "mito": rng.normal(types, 1),
        },
        index=[f"cell-{row}" for row in range(len(types))],
    )
    data = anndata.AnnData(
        counts.log1p(), obs, pd.DataFrame(index=[f"G{at}" for at in range(N_GENES)])
    )
    data.layers["counts"] = counts
    data.obsm["X_pca"] = PCA(10, random_state=0).fit_transform(data.X.toarray())
    return data
