"""Reads LaTeX, by translating it into the text language. TeX is never run.

Characters become tokens, and macros are expanded (`expansion`). A display is cleared of what only
sets type (`cleaning`) and cut into links (`rows`). Each link is parsed (`relations`), and written
as text (`writing`) with the kinds that are declared or that the notation leaves no doubt of.
"""
