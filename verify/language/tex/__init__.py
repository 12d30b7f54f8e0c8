"""The front end for LaTeX. TeX is never run.

Characters become tokens, and macros are expanded (`source`). A display is cleared of what only sets
type (`cleaning`), and cut into links (`rows`). Each link is parsed (`relations`), and `formulas`
hands the trees to the elaborator.
"""
