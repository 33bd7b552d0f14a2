"""Simulations on a user's own design and noise: error rates, power and sample size."""
