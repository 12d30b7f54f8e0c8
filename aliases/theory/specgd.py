"""Deprecated: import `certiform.theory.specgd`."""

from certiform._aliases import alias

alias(__name__)
