"""The experiments' figures and findings. `published.published()` gives the committed results."""
