"""The one place where closed forms meet simulation."""
