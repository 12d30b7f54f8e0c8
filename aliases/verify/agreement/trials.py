"""Deprecated: import `certiform.verify.agreement.trials`."""

from certiform._aliases import alias

alias(__name__)
