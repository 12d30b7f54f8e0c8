"""A marked theorem as one claim: its statement from the paper, and its proof from its links."""
