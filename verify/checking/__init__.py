"""From claims to results: workers, certificates and the ledger.

Independent claims run side by side, in processes that are killed when a claim overruns its CPU
time. A proof comes back as a certificate, which is also what the cache holds.
"""
