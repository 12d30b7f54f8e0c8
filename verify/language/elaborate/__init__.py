"""Turns the syntax trees of one claim into kernel terms, whichever language they were typed in.

`binding` joins calls and marks bound names. `inference` gives each name a kind. `ambiguity` refuses
what a reader could take in two ways. `notation` says what each construct means under those kinds,
as a plain tree, and `terms` builds that. `elaborator` runs them in this order.
"""
