"""`certiform scan`: how a paper's displays are read, and the comments that would check them."""
