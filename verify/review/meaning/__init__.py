"""The kinds of a paper's names, and its formulas as the kernel's terms."""
