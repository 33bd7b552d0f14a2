"""What a method controls, and what that allows one to claim."""

FDR = "FDR"
POINTWISE_FWER = "pointwise FWER"
CLUSTER_FWER = "cluster-level FWER"
WINDOW_FWER = "window-level FWER"
DELTA_FWER = "delta-FWER"
TYPE_ONE = "type I error"  # of a detection test, which marks no points
NOTHING = "nothing established"

CLAIMS = {
    FDR: (
        "On average, at most {alpha} of the marked points are false. No single point, and no "
        "edge of an interval, is certain."
    ),
    POINTWISE_FWER: (
        "The chance of marking any point that has no effect is at most {alpha}, so each marked "
        "point can be claimed. Unmarked points may have an effect too."
    ),
    CLUSTER_FWER: (
        "If there is no effect anywhere, the chance of marking anything is at most {alpha}. A "
        "marked cluster shows that there is an effect, but not its onset, end or channels."
    ),
    WINDOW_FWER: (
        "The chance of marking any window whose mean has no effect is at most {alpha}. The claim "
        "is about a window's mean, not about each sample in it."
    ),
    DELTA_FWER: (
        "The chance of marking any point further than delta from a true decoder weight is at most "
        "{alpha}. A weight says that a point helps prediction given the others, not that the "
        "conditions differ there."
    ),
    NOTHING: "No error rate is established for these marks; treat them as a description.",
}


def claim(guarantee: str, alpha: float) -> str:
    """The claim of a guarantee, which may end in details: "delta-FWER (delta = 52 ms)"."""
    return CLAIMS[guarantee.split(" (")[0]].format(alpha=f"{100 * alpha:g}%")
