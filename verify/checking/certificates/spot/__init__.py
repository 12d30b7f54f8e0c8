"""Spot checks of statements at points. Of the kernel they use the syntax trees, and no logic."""
