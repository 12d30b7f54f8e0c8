"""Deprecated: import `certiform.theory.direction`."""

from certiform._aliases import alias

alias(__name__)
