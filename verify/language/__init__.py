"""Claims: how they are read, and how they are printed."""
