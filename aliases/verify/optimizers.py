"""Deprecated: import `certiform.verify.optimizers`."""

from certiform._aliases import alias

alias(__name__)
