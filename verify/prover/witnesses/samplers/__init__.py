"""How points are drawn: one sampler for each kind of unknown, listed in `table`."""
