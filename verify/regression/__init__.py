"""The ledger and the mutation run."""
