"""Follows the source of a document: its files, macros and conditions. TeX is never run."""
