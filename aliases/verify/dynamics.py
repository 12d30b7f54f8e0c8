"""Deprecated: import `certiform.verify.dynamics`."""

from certiform._aliases import alias

alias(__name__)
