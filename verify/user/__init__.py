"""A researcher's own claims: formulas as typed, claims files, and their verdicts."""
