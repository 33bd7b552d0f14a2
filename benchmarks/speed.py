"""The speed targets, each beside its peer in the same run: `python -m benchmarks.speed [JOB ...]`.

Times are CPU seconds of the public call on a ready Design, with the intervals table built.
"""

import sys

import mne
import numpy as np
import pandas as pd

import erpstat
from benchmarks.common import cpu_seconds, peak_megabytes, print_table, recording, yardstick

# R's times in yardsticks, measured once on the same kind of machine.
R_YARDSTICKS = {"afa": 4.7, "guthrie_buchwald": 0.24, "gls": 0.46, "permuco": 220}


def scalp_study(n_subjects=30, montage="biosemi64", n_times=250):
    """Noise that is smooth in time and across the scalp, in two groups."""
    montage = mne.channels.make_standard_montage(montage)
    info = mne.create_info(montage.ch_names, 250.0, "eeg").set_montage(montage)
    places = np.array([channel["loc"][:3] for channel in info["chs"]])
    mixing = np.exp(-((np.linalg.norm(places[:, None] - places, axis=2) / 0.04) ** 2) / 2)
    white = np.random.default_rng(1).standard_normal((n_subjects, len(places), n_times + 200))
    data = mixing @ mne.filter.filter_data(white, 250.0, None, 20.0)[..., 100:-100]
    groups = pd.DataFrame({"group": np.resize(["a", "b"], n_subjects)})
    return mne.EpochsArray(data * 1e-6, info, metadata=groups)


def ours(method, design, repeats=7, **options):
    return cpu_seconds(lambda: method(design, rng=0, **options).intervals, repeats)


def jobs():
    """Each gives (our seconds, the peer, its seconds, the ratio aimed for)."""
    scalp = scalp_study()
    one, two = erpstat.Design(scalp, "1"), erpstat.Design(scalp, "group")
    data = scalp.get_data().transpose(0, 2, 1)
    adjacency = mne.channels.find_ch_adjacency(scalp.info, "eeg")[0]
    erpcz = erpstat.Design(recording("erpcz"), "instruction")
    attention = erpstat.Design(recording("attention"), "visibility * emotion * direction")

    def mne_clusters(test, samples, n_permutations=1000, **options):
        def job():
            test(samples, n_permutations=n_permutations, adjacency=adjacency, rng=0, **options)

        return cpu_seconds(job, 2) * 1000 / n_permutations

    def r(job):
        return R_YARDSTICKS[job] * yardstick()

    one_sample = mne.stats.spatio_temporal_cluster_1samp_test
    return {
        "AFA, erpcz, 200 resamples": lambda: (
            ours(erpstat.afa, erpcz, 30, n_permutations=200),
            "R ERP",
            r("afa"),
            100,
        ),
        "AFA, scalp": lambda: (ours(erpstat.afa, one, 4), "3 yardsticks", 3 * yardstick(), 1),
        "Guthrie-Buchwald, erpcz": lambda: (
            ours(erpstat.guthrie_buchwald, erpcz, 50),
            "R ERP",
            r("guthrie_buchwald"),
            20,
        ),
        "GLS F, erpcz, 200 resamples": lambda: (
            cpu_seconds(lambda: erpstat.detect(erpcz, n_permutations=200, rng=0), 10),
            "R ERP",
            r("gls"),
            5,
        ),
        "Maximum statistic, scalp": lambda: (
            ours(erpstat.max_statistic, one, 20),
            "MNE",
            cpu_seconds(lambda: mne.stats.permutation_t_test(data.reshape(30, -1), 1000, rng=0)),
            12,
        ),
        "Cluster mass, scalp": lambda: (
            ours(erpstat.cluster_mass, one),
            "MNE",
            mne_clusters(one_sample, data),
            5,
        ),
        "Cluster mass, scalp, two groups": lambda: (
            ours(erpstat.cluster_mass, two),
            "MNE",
            mne_clusters(mne.stats.spatio_temporal_cluster_test, [data[::2], data[1::2]]),
            5,
        ),
        "TFCE, scalp": lambda: (
            ours(erpstat.tfce, one, 2),
            "MNE",
            mne_clusters(one_sample, data, 100, threshold={"start": 0, "step": 0.2}),
            15,
        ),
        "Cluster mass, 7 terms of attention, 5000": lambda: (
            ours(
                lambda design, **options: erpstat.anova(
                    design, method=erpstat.cluster_mass, **options
                ),
                attention,
                n_permutations=5000,
            ),
            "R permuco",
            r("permuco"),
            500,
        ),
    }


def rows(wanted):
    for name, job in jobs().items():
        if not wanted or any(word.lower() in name.lower() for word in wanted):
            seconds, peer, peer_seconds, target = job()
            yield (
                name,
                seconds * 1e3,
                peer,
                round(peer_seconds * 1e3),
                peer_seconds / seconds,
                target,
            )


if __name__ == "__main__":
    print(f"One yardstick: {yardstick():.3f} s")
    print_table(["Job", "erpstat (ms)", "Peer", "Peer (ms)", "Ratio", "Target"], rows(sys.argv[1:]))
    design = erpstat.Design(scalp_study(), "1")
    print(f"\nAFA on the scalp study: {peak_megabytes(lambda: erpstat.afa(design, rng=0)):.0f} MB")
