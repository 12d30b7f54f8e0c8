"""Deprecated: import `certiform.theory.elementary`."""

from certiform._aliases import alias

alias(__name__)
