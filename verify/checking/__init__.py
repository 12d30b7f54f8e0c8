"""From claims to results: workers, certificates and the ledger."""
