"""Sign flips, permutations and the engine that runs a statistic on them. Arrays only."""
