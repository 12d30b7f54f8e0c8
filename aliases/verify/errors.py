"""Deprecated: import `certiform.verify.errors`."""

from certiform._aliases import alias

alias(__name__)
