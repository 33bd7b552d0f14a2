"""Statistics adjusted for noise factors, for a batch of arrangements. Arrays only."""
