"""Counting the resampled statistics that reach the observed ones."""

import numpy as np
from numba import njit

TILE = 256


@njit(cache=True, nogil=True, inline="always")
def directed(value: float, tail: int) -> float:
    """How far one signed value lies in the direction that is tested."""
    return abs(value) if tail == 0 else value if tail == 1 else -value


@njit(cache=True, nogil=True)
def count_pointwise(values: np.ndarray, bars: np.ndarray, tail: int) -> np.ndarray:
    """For each point, how many rows of `values` reach that point's bar."""
    counts = np.zeros(len(bars), np.int32)
    for row in values:
        for point in range(len(bars)):
            counts[point] += directed(row[point], tail) >= bars[point]
    return counts


def count_pooled(extremities: np.ndarray, sorted_bars: np.ndarray) -> np.ndarray:
    """For each bar, how many of all the values reach it. Sorts `extremities` in place."""
    pool = extremities.reshape(-1)
    pool.sort()
    return len(pool) - pool.searchsorted(sorted_bars)


@njit(cache=True, nogil=True)
def count_step_down(values: np.ndarray, sorted_bars: np.ndarray, tail: int) -> np.ndarray:
    """For each point, how many rows reach its bar there or at any point with a lower bar."""
    n_points = len(sorted_bars)
    changes = np.zeros(n_points + 1, np.int32)
    for row in values:
        reached = 0  # this row is already counted at the points before this one
        for start in range(0, n_points, TILE):
            if reached == n_points:
                break
            # Nearly every tile has no value that reaches further, and is passed over at once.
            tile, bar, n_hits = row[start : start + TILE], sorted_bars[max(start, reached)], 0
            for index in range(len(tile)):
                n_hits |= np.int32(directed(tile[index], tail) >= bar)
            for point in range(start, start + len(tile) if n_hits else start):
                first, value = max(point, reached), directed(row[point], tail)
                if first < n_points and value >= sorted_bars[first]:
                    reached = np.searchsorted(sorted_bars, value, side="right")
                    changes[first] += 1
                    changes[reached] -= 1
    return np.cumsum(changes[:-1])
