from itertools import product

import numpy as np
import pytest

from erpstat.resampling import engine
from erpstat.resampling.engine import Engine, Tally
from erpstat.resampling.model import ReducedModel, unit_length
from erpstat.resampling.nulls import Permutations, SignFlips


def one_sample(n_units, n_points=50):
    residuals = unit_length(np.random.default_rng(0).standard_normal((n_units, 1, n_points)))
    return ReducedModel(residuals, np.full((1, 1, n_units), n_units**-0.5), 1)


def signs(model):
    return Tally(len(model.bases), np.sign(model.bases[:, 0]))


def test_all_arrangements_are_used_once_where_they_are_few():
    found = Engine(16, False, 0).run(signs, SignFlips(one_sample(4)))
    assert found.exact and found.n_observed == 1
    assert sorted(map(tuple, found.extremes)) == sorted(product([-1, 1], repeat=4))[:-1]


def test_repeats_of_the_observed_arrangement_are_counted_apart():
    found = Engine(127, True, 0).run(signs, SignFlips(one_sample(8)))
    assert not found.exact and found.n_observed + found.counts == 127
    assert found.n_observed > 1 and (np.abs(found.extremes.sum(axis=1)) < 8).all()


def test_batches_change_no_arrangement():
    null = SignFlips(one_sample(20))
    small, large = (Engine(500, True, 0).run(signs, null, batch).extremes for batch in (7, 400))
    np.testing.assert_array_equal(small, large)


def test_three_groups_have_their_multinomial_count_of_permutations():
    null = Permutations(one_sample(6), np.array([0, 1, 1, 2, 2, 2]))
    everything = null.enumerate(True)
    assert len(np.unique(everything, axis=0)) == len(everything) == null.n_distinct(True) == 60
    assert (np.sort(everything, axis=1) == null.groups).all()


@pytest.mark.parametrize("progress", [True, False])
def test_long_runs_show_progress(monkeypatch, capsys, progress):
    monkeypatch.setattr(engine, "PROGRESS_DELAY", 0)
    Engine(500, True, 0, progress=progress).run(signs, SignFlips(one_sample(20)), 50)
    assert ("Resampling" in capsys.readouterr().err) == progress
