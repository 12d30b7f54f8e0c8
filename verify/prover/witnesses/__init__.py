"""The search for a witness against a claim, and for an example of its hypotheses."""
