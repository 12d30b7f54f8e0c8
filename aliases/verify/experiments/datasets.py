"""Deprecated: import `certiform.verify.experiments.datasets`."""

from certiform._aliases import alias

alias(__name__)
