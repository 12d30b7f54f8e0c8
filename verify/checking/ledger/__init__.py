"""The ledger: what each claim says and rests on, and how that has changed."""
