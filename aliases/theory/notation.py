"""Deprecated: import `certiform.theory.notation`."""

from certiform._aliases import alias

alias(__name__)
