"""Closes a goal from a few ground facts: by rewriting, and by a weighted sum of them."""
