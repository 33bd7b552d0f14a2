"""decoder_inference, from a Design to its Result."""

import mne
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import erpstat
from benchmarks import highdim_scenarios as make
from erpstat.highdim import decoder_inference
from tests.bounds import most_errors


def as_epochs(data, types="eeg", **columns):
    info = mne.create_info(data.shape[1], 250.0, types)
    return mne.EpochsArray(data, info, metadata=pd.DataFrame(columns))


def noise(n_rows, n_channels=2, seed=0):
    white = np.random.default_rng(seed).standard_normal((n_rows, n_channels, 75))
    return ndimage.gaussian_filter1d(white, 1)


def reading(data, channel, start, seed=1):
    """A noisy reading of 52 ms of one channel."""
    mean = data[:, channel, start : start + 13].mean(axis=1)
    return mean / mean.std() + 0.5 * np.random.default_rng(seed).standard_normal(len(data))


def within_study(data, types="eeg"):
    score = reading(noise(len(data), data.shape[1]), 0, 30)
    epochs = as_epochs(data, types, subject=np.arange(len(data)) % 12, score=score)
    return erpstat.Design(epochs, "score")


def assert_found_only(result, channel, start):
    weights = np.zeros(result.mask.shape)
    weights[channel, start : start + 13] = 1
    assert result.mask[channel, start + 6]
    assert not result.mask[make.far_from(weights, 13)].any()


@pytest.fixture(scope="module")
def result():
    return decoder_inference(within_study(noise(360)), rng=0)


def test_the_result_states_delta_and_places_the_weight(result):
    assert result.guarantee == "delta-FWER (delta = 52 ms)"
    assert "across 12 subjects" in result.settings["procedure"]
    assert_found_only(result, 0, 30)
    assert result.statistic[0, 36] > 0 < result.maps["weights"][0, 36]


def test_the_plot_shows_patterns_beside_weights(result):
    labels = [ax.get_ylabel() for ax in result.plot(show=False).axes]
    assert {"Weights", "Patterns"} <= set(labels)


def test_a_saved_result_keeps_its_maps(result, tmp_path):
    result.save(tmp_path / "decoder.h5")
    read = erpstat.read_result(tmp_path / "decoder.h5")
    assert_array_equal(read.maps["patterns"], result.maps["patterns"])


def test_each_channel_type_can_have_its_own_units(result):
    data = noise(360) * np.array([1e-6, 1e-13])[:, None]
    scaled = decoder_inference(within_study(data, ["eeg", "mag"]))
    assert_allclose(scaled.pvalues, result.pvalues, rtol=1e-5)
    assert_allclose(scaled.maps["weights"], result.maps["weights"], atol=1e-8)


def test_offsets_of_subjects_change_nothing(result):
    data = noise(360) + 1e3 * noise(12, seed=2)[np.arange(360) % 12]
    assert_allclose(decoder_inference(within_study(data)).pvalues, result.pvalues, rtol=1e-5)


def test_a_flat_channel_leaves_the_family():
    data = noise(360, 3)
    data[:, 2] = 0
    found = decoder_inference(within_study(data))
    assert_array_equal(found.tested.any(axis=1), [True, True, False])
    assert_found_only(found, 0, 30)


def test_an_average_reference_keeps_the_weight():
    data = noise(600, 8)
    data -= data.mean(axis=1, keepdims=True)
    design = erpstat.Design(as_epochs(data, score=reading(data, 0, 30)), "score")
    assert_found_only(decoder_inference(design), 0, 30)


def test_a_channel_that_cancels_noise_has_a_weight_but_no_pattern():
    label, data = np.arange(600) % 2, noise(600)
    data[:, 0] = 0.3 * data[:, 0] + data[:, 1]
    data[label == 1, 0, 30:43] += 0.2
    found = decoder_inference(erpstat.Design(as_epochs(data, label=label), "label"))
    weights, patterns = found.maps["weights"][:, 36], found.maps["patterns"][:, 36]
    assert found.mask[:, 36].all()
    assert weights[0] > 0 > weights[1]
    assert abs(patterns[1]) < patterns[0] / 2


@pytest.mark.parametrize("subjects", [{}, {"subject": np.arange(360) % 12}])
def test_nuisance_variables_are_held_fixed(subjects):
    data = noise(360)
    drift = 2 * reading(data, 1, 55, seed=2)
    epochs = as_epochs(data, score=reading(data, 0, 10) + drift, drift=drift, **subjects)
    assert decoder_inference(erpstat.Design(epochs, "score")).mask[1, 61]
    assert_found_only(decoder_inference(erpstat.Design(epochs, "score + drift"), "score"), 0, 10)


@pytest.mark.parametrize(("term", "channel"), [("age", 0), ("age:condition", 1)])
def test_between_subject_terms_use_one_curve_a_subject(term, channel):
    means, contrasts = noise(100), noise(100, seed=2)
    age = np.tile(reading(means, 0, 30) + reading(contrasts, 1, 30), 2)
    data = np.concatenate([means - contrasts, means + contrasts])
    epochs = as_epochs(data, subject=np.arange(200) % 100, age=age, condition=np.arange(200) // 100)
    found = decoder_inference(erpstat.Design(epochs, "age * condition"), term)
    assert_found_only(found, channel, 30)


@pytest.mark.parametrize("slope", [0, 3])
def test_subjects_own_weights_are_no_shared_weight(slope):
    n_runs, n_errors, power = 20, 0, []
    for seed in range(n_runs):
        data = make.nested_trials(np.random.default_rng(seed), slope, n_channels=3, n_times=60)
        null = make.far_from(data.weights, 13)
        found = decoder_inference(data.design(), alpha=0.1).mask
        n_errors += found[null].any()
        power.append(found[data.weights != 0].any())
    assert n_errors <= most_errors(n_runs, 0.1)
    assert np.mean(power) >= (0.9 if slope else 0)


def test_visibility_is_decoded_in_a_real_recording(recording):
    found = decoder_inference(erpstat.Design(recording("attention"), "visibility"))
    assert found.intervals["peak_time"].between(0.13, 0.25).any()


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("1", {}, "nothing to decode"),
        ("level", {}, "2 degrees of freedom"),
        ("side * channel", {"term": "side"}, "Leave channel out"),
        ("side", {"width": 50}, "width must be in seconds"),
        ("side", {"alpha": 5}, "alpha must be"),
    ],
)
def test_bad_requests_are_named(formula, options, message):
    rows = np.arange(60)
    epochs = as_epochs(noise(60), subject=rows // 6, side=rows % 2, level=list("abc") * 20)
    with pytest.raises(ValueError, match=message):
        decoder_inference(erpstat.Design(epochs, formula), **options)
