"""The data model: its moments and losses, and its runs."""

from collections.abc import Callable
from functools import partial
from random import Random

import numpy as np

from certiform.verify.agreement.families.drawing import (
    Family,
    Values,
    between,
    class_count,
    dimension,
    generator,
    rotation,
    scale,
)
from certiform.verify.agreement.families.iterates import GD_ERROR, iterates
from certiform.verify.agreement.instance import Measured
from certiform.verify.agreement.simulator import Simulator
from certiform.verify.dynamics.means import axis_means
from certiform.verify.dynamics.population import DataModel, Moments
from certiform.verify.dynamics.run import Floats


def _priors(random: Random, k: int, rarest: float) -> Floats:
    """Unsorted priors, whose other classes are all tied, in steps, heavy-tailed or at random."""
    numbers, ranks = generator(random), np.arange(1.0, k)
    excess = random.choice(
        (
            np.ones(k - 1),
            1.0 * (ranks <= random.randint(1, k)),
            ranks ** -between(random, 0.5, 3),
            numbers.dirichlet(np.ones(k))[1:],
        )
    )
    shares = np.append(excess / (excess.sum() or 1), 0)
    return np.asarray(numbers.permutation(rarest + (1 - k * rarest) * shares) if k > 1 else [1.0])


def _with_means(random: Random, priors: Floats, noise_var: float) -> Values:
    k = len(priors)
    d = dimension(random, k)
    tied = np.flatnonzero(priors == priors.min()).tolist()
    values = {"k": k, "d": d, "p": priors, "v": noise_var, "M": rotation(random, d)[:, :k]}
    return values | {"m": random.choice(tied) + 1, "j": random.randint(1, k)}


def any_model(random: Random) -> Values:
    return _model_with(random, class_count(random))


def small_model(random: Random) -> Values:
    """For the statements that are slow to evaluate."""
    return _model_with(random, random.randint(1, 8))


def _model_with(random: Random, k: int) -> Values:
    zipf = 1 / np.arange(1, k + 1)
    priors = random.choice(
        (*[_priors(random, k, scale(random, 0.01, 1) / k)] * 4, zipf / sum(zipf))
    )
    return _with_means(random, priors, random.choice((0.0, *[scale(random, 1e-3, 10)] * 5)))


def uniform_model(random: Random) -> Values:
    k = class_count(random)
    return _with_means(random, np.full(k, 1 / k), between(random, 0, 3))


def aligned_model(random: Random) -> Values:
    values = any_model(random)
    return values | {"M": axis_means(values["k"], values["d"])}


def window_model(random: Random) -> Values:
    k = class_count(random, 2)
    rarest = scale(random, 1, 0.03) / (7 * k + 1)
    noise_var = between(random, 7 * rarest, (1 - rarest) / k)
    return _with_means(random, _priors(random, k, rarest), noise_var)


def step_model(random: Random) -> Values:
    """The window, with STEP priors."""
    k = class_count(random, 5)
    rarest = scale(random, 1, 0.03) / (7 * k + 1)
    majority = round(between(random, 1, int((1 - rarest) * k / 4)))
    common = (1 - (k - majority) * rarest) / majority
    priors = np.where(np.arange(k) < majority, common, rarest)
    values = _with_means(random, priors, between(random, 7 * rarest, (1 - rarest) / k))
    return values | {"k_M": majority, "p_M": common}


def until_fitted(random: Random, values: Values, t: float) -> Values:
    """A step size that puts step t at t*, or before it."""
    rarest = values["p"].min()
    reach = random.choice((between(random, 1, 0.05), scale(random, 1, 1e-3)))
    return values | {"t": t, "eta": reach * rarest / (rarest + values["v"]) / t}


def model_of(values: Values, simulator: Simulator) -> tuple[DataModel, Moments]:
    """The numbers go in after the model's validation, since a mutant may drop what it demands."""
    model = simulator.model([1], [[1]], 0)
    model.priors, model.means, model.noise_var = values["p"], values["M"], values["v"]
    model.mean_norm = values.get("mu", 1.0)
    own = model.moments()
    cross, second = values.get("Sigma_xy", own.cross), values.get("Sigma_x", own.second)
    return model, simulator.moments(cross, second, own.left, own.right)


def _run_early(values: Values, simulator: Simulator) -> Values:
    model, moments = model_of(values, simulator)
    along_means = model.mean_norm**2 * model.priors
    spectrum = np.pad(along_means, (0, values["d"] - len(model.priors))) + model.noise_var
    run = iterates(values, moments, spectrum, simulator)

    def gaps() -> Floats:
        gd, specgd = (model.class_loss(run[name](values["t"]).value) for name in ("W_gd", "W_spec"))
        return gd - specgd

    return run | {
        "Sigma_xy": moments.cross,
        "Sigma_x": moments.second,
        "minority_gap": lambda: Measured(gaps()[values["m"] - 1], GD_ERROR),
        "balanced_gap": lambda: Measured(gaps().mean(), GD_ERROR),
    }


def draw_early(model: Callable[[Random], Values], random: Random) -> Values:
    return until_fitted(random, model(random), random.choice((1, 2, random.randint(1, 20))))


EARLY = Family("the early phase", partial(draw_early, any_model), _run_early)
ALIGNED = Family("means along the axes", partial(draw_early, aligned_model), _run_early)
WINDOW = Family("the window", partial(draw_early, window_model), _run_early)
STEP = Family("the window with STEP priors", partial(draw_early, step_model), _run_early)
FIRST_STEP = Family(
    "uniform priors", lambda random: until_fitted(random, uniform_model(random), 1), _run_early
)


def _scaled(longest: Callable[[Values], float], random: Random) -> Values:
    """Means of norm μ up to `longest`, and a step that is short and puts t no later than t*."""
    values, t = any_model(random), random.choice((1, 2, random.randint(1, 20)))
    mu, priors = scale(random, longest(values), 0.05), values["p"]
    eigenvalues = mu**2 * priors + values["v"]
    most = min(1 / eigenvalues.max(), (mu * priors / eigenvalues).min() / t)
    return values | {"mu": mu, "t": t, "eta": most * between(random, 1, 0.05)}


RARE_ENOUGH, SHORT_MEANS = (
    Family(name, partial(_scaled, longest), _run_early)
    for name, longest in (
        ("means of norm up to 1/p", lambda values: 1 / values["p"].min()),
        ("means of norm up to k", lambda values: values["k"]),
    )
)


def _draw_late(random: Random) -> Values:
    """The rarest class is fitted within five steps, and the run mostly goes on past that."""
    values = small_model(random)
    rarest, strides = values["p"].min(), random.randint(0, 4) + between(random, 0.3, 0.7)
    return values | {"eta": rarest / (rarest + values["v"]) / strides, "t": random.randint(0, 12)}


def _spectra(moments: Moments) -> Values:
    return {
        "singular_value": Measured(np.linalg.svd(moments.cross, compute_uv=False), GD_ERROR),
        "eigenvalue": Measured(np.linalg.eigvalsh(moments.second)[::-1], GD_ERROR),
    }


def _run_late(values: Values, simulator: Simulator) -> Values:
    _, moments = model_of(values, simulator)
    return _run_early(values, simulator) | _spectra(moments)


LATE = Family("past the early phase", _draw_late, _run_late)


def _draw_weights(random: Random) -> Values:
    """A model, any weights, and a rotation of the outcomes that represent its random vectors."""
    values, numbers = any_model(random), generator(random)
    k, d = values["k"], values["d"]
    weights = dict(zip(("W", "Delta"), numbers.standard_normal((2, k, d)), strict=True))
    outcomes = {"n": k + d, "outcomes": rotation(random, k + d)}
    return values | weights | outcomes | {"w": numbers.uniform(-1, 2, k)}


def _run_weights(one_class: bool, values: Values, simulator: Simulator) -> Values:
    model, moments = model_of(values, simulator)
    (d, k), outcomes, weights = model.means.shape, values["outcomes"], values["W"]
    shares = np.arange(1, k + 1) == values["j"] if one_class else model.priors
    labels = values.get("y", np.sqrt(1.0 * shares)[:, None] * outcomes[:k])
    noise = values.get("epsilon", np.sqrt(model.noise_var) * outcomes[k:])
    order = np.argsort(-model.priors)
    complement = np.linalg.svd(model.means)[0][:, k:]
    diagonal = values["w"][:, None] * model.means.T
    change = moments.loss_change(weights + values["Delta"]) - moments.loss_change(weights)
    return {
        "Sigma_xy": moments.cross,
        "Sigma_x": moments.second,
        "y": labels,
        "epsilon": noise,
        "x": model.means @ labels + noise,
        "U": np.eye(k)[:, order],
        "V": np.hstack([model.means[:, order], complement]),
        "sigma": model.priors[order],
        **_spectra(moments),
        "gradient": moments.gradient(weights),
        "loss_change": Measured(change, GD_ERROR * k * d),
        "class_loss": model.class_loss(weights),
        "diagonal_loss": model.class_loss(diagonal),
        "balanced_loss": model.balanced_loss(diagonal),
    }


WEIGHTS = Family("any weights", _draw_weights, partial(_run_weights, False))
ONE_CLASS = Family("any weights, given the class", _draw_weights, partial(_run_weights, True))


def _draw_entries(balanced: bool, random: Random) -> Values:
    """Diagonal entries whose least, or whose mean, is at most rτ."""
    values = _draw_weights(random)
    tau = between(random, 1, 0) / (values["k"] * values["v"] + 1)
    r = between(random, -1 if balanced else 0, 1)
    spread = np.abs(values["w"]) * random.choice((0, tau / 10, 1))
    if balanced:
        entries = r * tau - max(between(random, -1, 1), 0) + spread - spread.mean()
    else:
        spread[values["m"] - 1] = 0
        entries = r * tau * between(random, 1, 0) + spread
    return values | {"tau": tau, "r": r, "w": entries}


SMALL_ENTRY = Family("a small entry", partial(_draw_entries, False), WEIGHTS.run)
SMALL_MEAN = Family("a small mean entry", partial(_draw_entries, True), WEIGHTS.run)
