"""Ways to group neighbouring features: bins of time, and Ward clusters on a graph."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import AgglomerativeClustering


def time_bins(n_channels: int, n_times: int, width: int, shift: int) -> np.ndarray:
    """Label channels-by-times features by channel and bin; the first bin lacks `shift` samples."""
    bins = (np.arange(n_times) + shift) // width
    return (np.arange(n_channels)[:, None] * (bins[-1] + 1) + bins).ravel()


def as_graph(connectivity: Any, n_features: int) -> sparse.csr_array:
    """A symmetric boolean adjacency matrix in which every feature is its own neighbour."""
    if np.shape(connectivity) != (n_features, n_features):
        raise ValueError(
            f"connectivity must be a matrix of shape ({n_features}, {n_features}), a row and a "
            f"column for each feature; got shape {np.shape(connectivity)}."
        )
    graph = sparse.csr_array(connectivity) != 0
    return graph + graph.T + sparse.eye_array(n_features, dtype=bool, format="csr")


def ward_clusters(X: np.ndarray, graph: sparse.csr_array, n_clusters: int) -> np.ndarray:
    """Label the columns by connected clusters, shared among the graph's pieces by their size."""
    n_pieces, pieces = connected_components(graph, directed=False)
    labels = np.zeros(X.shape[1], int)
    for piece in range(n_pieces):
        members = np.flatnonzero(pieces == piece)
        share = round(n_clusters * len(members) / X.shape[1])
        labels[members] = labels.max() + 1
        if share > 1:
            ward = AgglomerativeClustering(share, connectivity=graph[members][:, members])
            labels[members] += ward.fit_predict(X.T[members])
    return labels


def largest_diameter(labels: np.ndarray, graph: sparse.csr_array) -> int:
    """The most steps between two features of a cluster, without leaving it."""
    starts, ends = graph.nonzero()
    inside = labels[starts] == labels[ends]
    step = sparse.csr_array((inside[inside], (starts[inside], ends[inside])), shape=graph.shape)
    reached, n_steps = sparse.eye_array(len(labels), dtype=bool, format="csr"), 0
    while (further := reached @ step).nnz > reached.nnz:
        reached, n_steps = further, n_steps + 1
    return n_steps
