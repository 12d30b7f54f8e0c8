"""Deprecated: import `certiform.theory.claim`."""

from certiform._aliases import alias

alias(__name__)
