"""Prints a statement with its kinds, reads that text, and demands the same statement.

The reader and the printers then check each other: a term that is shown as another, a size that is
shown nowhere and two names that are shown as one all come back changed, or not at all.
"""
