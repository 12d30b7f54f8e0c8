"""Optimisers by name, and a user's own optimiser objects."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from certiform.verify.errors import InputError
from certiform.verify.optimizers.adam import Adam
from certiform.verify.optimizers.base import Array, Optimizer, State
from certiform.verify.optimizers.limits import require_valid
from certiform.verify.optimizers.momentum import Muon, NormalizedMomentum, Signum
from certiform.verify.optimizers.sgd import SGD
from certiform.verify.optimizers.shampoo import Shampoo
from certiform.verify.optimizers.steepest import GD, NGD, SignGD, SpecGD

Choice = str | Optimizer
Choices = Choice | Iterable[Choice] | Mapping[str, Choice]


class Named(NamedTuple):
    """How to make a rule from a step size, and which of its settings the command line offers."""

    title: str
    make: Callable[..., Optimizer]
    settings: tuple[str, ...] = ()
    depends_on_basis: bool = False


_MOMENTUM = ("momentum", "nesterov")
NAMED = {
    "gd": Named("GD", GD),
    "ngd": Named("NGD", NGD),
    "specgd": Named("SpecGD", SpecGD),
    "signgd": Named("SignGD", SignGD, depends_on_basis=True),
    "muon": Named("Muon", Muon, (*_MOMENTUM, "newton_schulz_steps")),
    "nmd": Named("NMD", NormalizedMomentum, _MOMENTUM),
    "signum": Named("Signum", Signum, _MOMENTUM, depends_on_basis=True),
    "shampoo": Named("Shampoo", Shampoo.plain, ("beta2", "eps")),
    "adam": Named("Adam", Adam, ("beta1", "beta2", "eps"), depends_on_basis=True),
}
_OURS = (GD, NGD, SpecGD, SignGD, SGD, Muon, NormalizedMomentum, Signum, Shampoo, Adam)


def named_rule(name: str, step_size: float | None, **settings: object) -> Optimizer:
    """One of `NAMED`, with those of `settings` that it has."""
    if (named := NAMED.get(name.strip().lower())) is None:
        raise InputError(f"Unknown optimiser {name[:40]!r}. Choose from {', '.join(NAMED)}.")
    if step_size is None:
        raise InputError(f"The optimiser {name!r} needs a step_size.")
    rule = named.make(step_size, **{key: settings[key] for key in settings.keys() & named.settings})
    require_valid(rule)
    return rule


def split_names(text: str) -> list[str]:
    """The names in a list with commas or spaces, each once. An empty list has the name ""."""
    return list(dict.fromkeys(text.lower().replace(",", " ").split())) or [""]


def read_rules(text: str, step_size: float, settings: Mapping[str, object]) -> dict[str, Optimizer]:
    """The rules in a comma-separated list. A setting that none of them has is a mistake."""
    rules = {name: named_rule(name, step_size, **settings) for name in split_names(text)}
    for setting in settings:
        owners = [name for name, named in NAMED.items() if setting in named.settings]
        if rules.keys().isdisjoint(owners):
            raise InputError(
                f"--{setting.replace('_', '-')} is a setting of {', '.join(owners)}, "
                "and --optimizers has none of them."
            )
    return rules


def rules_by_name(choices: Choices, step_size: float | None) -> dict[str, Optimizer]:
    """Each choice as an optimiser, under the name that its run will have."""
    if isinstance(choices, str):
        choices = split_names(choices)
    if isinstance(choices, Mapping):
        rules = {name: _rule(choice, step_size) for name, choice in choices.items()}
    else:
        rules = {}
        for choice in choices if isinstance(choices, Iterable) else [choices]:
            name, rule = _name(choice), _rule(choice, step_size)
            if name in rules and not (isinstance(choice, str) and rules[name] == rule):
                raise InputError(
                    f"Two optimisers are named {name!r}. Give a dict from names to optimisers."
                )
            rules[name] = rule
    if not rules:
        raise InputError("Give one optimiser or more.")
    return rules


def _name(choice: Choice) -> str:
    if isinstance(choice, str):
        return choice.strip().lower()
    if isinstance(own := getattr(choice, "name", None), str):
        return own
    known = (name for name, named in NAMED.items() if named.make is type(choice))
    return next(known, type(choice).__name__.lower())


def _rule(choice: Choice, step_size: float | None) -> Optimizer:
    if isinstance(choice, str):
        return named_rule(choice, step_size)
    if isinstance(choice, type):
        raise InputError(f"{choice.__name__} is a class. Give an instance: {choice.__name__}(...).")
    if not all(callable(getattr(choice, method, None)) for method in ("init", "update")):
        raise InputError(
            f"{choice!r:.60} is not an optimiser. Give a name, or an object with the methods "
            "init(parameter) → state and update(gradient, state) → (step, state)."
        )
    if type(choice) in _OURS:
        require_valid(choice)
    return choice


@dataclass(frozen=True)
class Checked:
    """An optimiser whose answers are checked: NumPy would broadcast a wrong shape in silence."""

    name: str
    optimizer: Optimizer

    def init(self, parameter: Array) -> State:
        """The rule's state. It gets a copy of the parameter, which it may keep or change."""
        return self.optimizer.init(parameter.copy())

    def update(self, gradient: Array, state: State) -> tuple[Array, State]:
        """The rule's step and state, or a message that says what is wrong with them."""
        shape = gradient.shape
        answer: object = self.optimizer.update(gradient, state)
        start = f"The update of {self.name!r:.40} must return"
        if not (isinstance(answer, tuple) and len(answer) == 2):
            raise InputError(f"{start} the pair (step, state), not {type(answer).__name__}.")
        step, following = answer
        if not (isinstance(step, np.ndarray) and step.dtype.kind in "fiu"):
            found = step.dtype if isinstance(step, np.ndarray) else type(step).__name__
            raise InputError(f"{start} its step as a NumPy array of real numbers, not {found}.")
        if step.shape != shape:
            raise InputError(f"{start} a step of the gradient's shape {shape}, not {step.shape}.")
        return np.asarray(step), following
