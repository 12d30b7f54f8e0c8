"""Deprecated: import `certiform.theory.textbook`."""

from certiform._aliases import alias

alias(__name__)
