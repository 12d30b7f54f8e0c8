"""Goals about random variables: what is known, which means exist, and how means compare."""
