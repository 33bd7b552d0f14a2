"""Timings and error-rate simulations. Run one with `python -m benchmarks.NAME`."""

import os

# The baselines are for one BLAS thread, and this must be set before NumPy loads.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
os.environ.setdefault("MPLBACKEND", "agg")
