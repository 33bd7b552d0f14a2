import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def long_table():
    """One value per row: 3 subjects, 2 conditions, 3 channels and 5 times."""
    index = pd.MultiIndex.from_product(
        [["S1", "S2", "S3"], ["go", "stop"], ["Fz", "T7", "T8"], [-4, 0, 4, 8, 12]],
        names=["subject", "condition", "channel", "time"],
    )
    values = np.random.default_rng(0).normal(0, 5, len(index)).round(2)
    return pd.DataFrame({"value": values}, index=index).reset_index()


@pytest.fixture(scope="session")
def layouts(long_table):
    by_time = long_table.pivot_table("value", ["subject", "condition", "channel"], "time")
    by_channel = long_table.pivot_table("value", ["subject", "condition", "time"], "channel")
    return {
        "long": long_table,
        "times": by_time.add_prefix("T_").reset_index(),
        "channels": by_channel.reset_index(),
    }
