r"""Prints a statement with its kinds, reads that text, and demands the same statement.

The reader and the printers then check each other: a term that is shown as another, a size that is
shown nowhere and two names that are shown as one all come back changed, or not at all.

Where the usual text would be read as something else, the statement is shown in the longer form that
`export` writes, with `zeros(m, n)` for `0` and `unit(j, n)` for `e(j)`. Some things are always
shown in another way:

- A sequence or variable named like an operator: `log_seq`, `sqrt_var`.
- An index that is a variable's name, or its subscript: `Sum(a_i, (i', 1, n))`.
- A name that is no word, such as sympy's `\eta`: `"\eta"`.
- That a series in a random variable converges: `Sum(q^i, (i, 0, oo)) = Sum(q^i, (i, 0, oo))`.

For a claim in LaTeX, the lines `read as` and `given` keep the author's arrangement only if they too
are read back. The LaTeX of a report or a notebook is typeset from the same terms, with the same
names and layout, but is not itself read back. Nor are the steps and the witness. The ledger keeps
the usual text, so that stored ledgers match.
"""
