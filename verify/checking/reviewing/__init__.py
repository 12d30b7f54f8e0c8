"""Runs a review: its links side by side in workers, and what is remembered of them."""
