"""The language of statements and what it means. The kernel trusts this package, and no other."""
