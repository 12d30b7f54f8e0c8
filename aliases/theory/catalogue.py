"""Deprecated: import `certiform.theory.catalogue`."""

from certiform._aliases import alias

alias(__name__)
