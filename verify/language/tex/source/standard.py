"""What LaTeX and its common packages define, as far as following a source needs it."""

_NUMBERED = "equation align gather multline eqnarray flalign alignat displaymath dmath IEEEeqnarray"
DISPLAYS = frozenset(f"{name}{star}" for name in _NUMBERED.split() for star in ("", "*"))
