"""States within states, kept flat by prefixing their names."""

from certiform.verify.optimizers.base import State


def nest(prefix: str, state: State) -> State:
    """`state` with every name put under `prefix`."""
    return {f"{prefix}/{name}": array for name, array in state.items()}


def unnest(prefix: str, state: State) -> State:
    """The part of `state` that `nest` put under `prefix`."""
    start = f"{prefix}/"
    return {name[len(start) :]: array for name, array in state.items() if name.startswith(start)}
