"""A small made-up customer table, with three segments, gaps and an outcome."""

import numpy as np
import pandas as pd


def make_customers(n=600, seed=0):
    rng = np.random.default_rng(seed)
    group = rng.choice(3, n, p=[0.5, 0.2, 0.3])
    table = pd.DataFrame(
        {
            "customer_id": [f"C0-{row + 50 * seed:05d}" for row in range(n)],
            "recency": rng.normal(np.array([60, 10, 130])[group], 7).clip(0).round(),
            "frequency": rng.poisson(np.array([5, 25, 2])[group]),
            "spend": rng.lognormal(np.array([5, 6.5, 4])[group], 0.3).round(2),
            "region": rng.choice(["north", "south", "west"], n),
            "churned": rng.random(n) < np.array([0.2, 0.05, 0.6])[group],
            "segment": np.array(["A", "B", "C"])[group],
        }
    )
    table.loc[rng.random(n) < 0.03, "spend"] = np.nan
    return table
