"""The papers' closed forms and bounds: sympy expressions, each callable on NumPy arrays.

>>> from certiform import formulas
>>> formulas.specgd_entry(sigma=0.25, lambda_=0.5, eta=0.2, t=range(6))
array([0. , 0.2, 0.4, 0.6, 0.4, 0.6])
>>> formulas.gd_entry.expr
sigma*(1 - (-eta*lambda + 1)**t)/lambda

p is the smallest prior, v the noise variance and k the number of classes. For a class of prior q,
σ = q and λ = q + v. A gap is another method's loss minus SpecGD's. Losses and gaps are without
the ½, so they are twice those of `certiform.simulate`.

Where rounding would cost more than 1e-12 of a value, or cross a jump, that point is redone in
extended precision and, if that is not enough, in exact or ball arithmetic, which is slower.
"""

from functools import partial

from certiform.theory.direction import coordinates, crossover, generalisation, orthogonal, toy
from certiform.theory.direction.min_norm import i, n
from certiform.theory.notation import Expr
from certiform.theory.specgd import (
    cycle,
    deep,
    early_phase,
    general,
    gradient_descent,
    losses,
    model,
    newton_schulz,
    ngd,
    proposition2,
    scaled,
    sharp,
    sharp_minority,
    theorem3,
)
from certiform.theory.specgd.gradient_descent import lambda_i, sigma_i, time
from certiform.theory.specgd.model import c, eta, k, m, p, t, v, w
from certiform.verify.agreement.closed_forms import ClosedForm, OverClasses
from certiform.verify.language.claims import Claim

__all__ = [
    "ClosedForm",
    "balanced_loss",
    "best_test_error",
    "class_loss",
    "cycle_multiplier",
    "deep_entry",
    "epoch_factor",
    "gd_entry",
    "gd_flow_entry",
    "general_balanced_bound",
    "general_minority_bound",
    "horizon",
    "moderate_rate_epochs",
    "newton_schulz_step",
    "ngd_bound",
    "scaled_balanced_bound",
    "scaled_minority_bound",
    "sharp_balanced_bound",
    "sharp_minority_bound",
    "small_rate_epochs",
    "specgd_entry",
    "specgd_flow_entry",
    "theorem3_balanced_bound",
    "theorem3_minority_bound",
    "toy_crossover",
    "toy_gd_factor_1",
    "toy_gd_factor_2",
    "toy_sgd_factor_1",
    "toy_sgd_factor_2",
    "window_lower",
    "window_upper",
]

_entry = partial(ClosedForm, sigma=sigma_i, lambda_=lambda_i, eta=eta)
gd_entry = _entry(
    gradient_descent.gd_entry(sigma_i, lambda_i, t),
    gradient_descent.CLOSED_FORM,
    "GD's diagonal entry after t steps.",
    t=t,
)
gd_flow_entry = _entry(
    gradient_descent.flow_entry(sigma_i, lambda_i, time),
    gradient_descent.FLOW,
    "Eq. (4): the gradient flow's entry, at a time t counted in steps.",
    t=time,
)
specgd_entry = _entry(
    proposition2.specgd_entry(sigma_i / lambda_i, t),
    proposition2.PROPOSITION_2,
    "SpecGD's diagonal entry after t steps, with its 2-cycle.",
    t=t,
)
specgd_flow_entry = _entry(
    proposition2.printed_entry(sigma_i / lambda_i, time),
    proposition2.FLOW,
    "Eq. (5), Proposition 2 as printed: exact for the flow, and within η for the iteration.",
    t=time,
)
deep_entry = ClosedForm(
    deep.deep_entry(t),
    deep.EARLY,
    "Each entry of a product of L aligned factors under SpecGD, until a class is fitted.",
    epsilon=deep.epsilon,
    eta=eta,
    t=t,
    L=deep.L,
)
cycle_multiplier = ClosedForm(
    cycle.multiplier(cycle.alpha, cycle.FRACTIONAL_PART),
    cycle.STABILITY,
    "The factor on a small error in each turn of the 2-cycle around α = σ/λ.",
    alpha=cycle.alpha,
    eta=eta,
)
newton_schulz_step = ClosedForm(
    newton_schulz.quintic(newton_schulz.z),
    newton_schulz.BAND,
    "What one of Muon's Newton-Schulz steps makes of a singular value z.",
    z=newton_schulz.z,
)

_loss = partial(OverClasses, w=w(c), v=v)
class_loss = _loss(
    model.diagonal_loss(w(c), c),
    losses.CLASS_LOSS,
    "Eq. (6): each class's loss, without the ½, from the diagonal entries along w's last axis.",
)
balanced_loss = _loss(
    model.diagonal_balanced_loss(w(c)), losses.BALANCED_LOSS, "The mean of the class losses."
)

horizon = ClosedForm(
    model.BEFORE_FIT.rhs,
    early_phase.RAMP,
    "t*, when SpecGD fits the rarest class. The bounds for unit means hold until then.",
    p=p(m),
    v=v,
    eta=eta,
)
window_lower = ClosedForm(
    model.ENOUGH_NOISE.lhs, theorem3.MINORITY, "The least v that Theorem 3 allows.", p=p(m)
)
window_upper = ClosedForm(
    model.LITTLE_NOISE.rhs, theorem3.MINORITY, "The largest v that Theorem 3 allows.", p=p(m), k=k
)

_IN_WINDOW = {"p": p(m), "eta": eta, "t": t}
_ANY_NOISE = {"p": p(m), "v": v, "k": k, "eta": eta, "t": t}
_ANY_PRIORS = {"v": v, "k": k, "eta": eta, "t": t}


def _bound(claim: Claim, **arguments: Expr) -> ClosedForm:
    return ClosedForm(claim.claim.rhs, claim, f"A lower bound. {claim.title}.", **arguments)


theorem3_minority_bound = _bound(theorem3.MINORITY, **_IN_WINDOW)
theorem3_balanced_bound = _bound(theorem3.BALANCED, **_IN_WINDOW)
sharp_minority_bound = _bound(sharp_minority.MINORITY_INFIMUM, **_IN_WINDOW)
sharp_balanced_bound = _bound(sharp.BALANCED, **_IN_WINDOW)
general_minority_bound = _bound(general.MINORITY, **_ANY_NOISE)
general_balanced_bound = _bound(general.BALANCED, **_ANY_PRIORS)
scaled_minority_bound = _bound(scaled.MINORITY, **_ANY_NOISE, mu=scaled.mu)
scaled_balanced_bound = _bound(scaled.BALANCED, **_ANY_PRIORS, mu=scaled.mu)
ngd_bound = ClosedForm(
    ngd.LEAST_LEAD, ngd.NGD_GAPS, "A lower bound on both of NGD's gaps.", **_ANY_PRIORS
)

_toy = partial(ClosedForm, kappa=toy.kappa, eta=toy.eta)
toy_gd_factor_1, toy_gd_factor_2 = (
    _toy(factor, toy.GD, f"What a step of GD multiplies the toy's coordinate {place} by.")
    for place, factor in enumerate(toy.GD_FACTORS, 1)
)
toy_sgd_factor_1, toy_sgd_factor_2 = (
    _toy(factor, toy.SGD, f"What an epoch of SGD multiplies the toy's coordinate {place} by.")
    for place, factor in enumerate(toy.SGD_FACTORS, 1)
)
toy_crossover = _toy(
    crossover.CROSSOVER_EPOCH,
    crossover.CROSSOVER,
    "From the start (u₁, u₂) and after k₁ epochs at the rate η, e₁ dominates for fewer than this "
    "many epochs at the rate η₂.",
    eta_2=crossover.eta_2,
    k_1=crossover.k_1,
    **{start.name: start for start in toy.START},
)

_lam, _b = coordinates.lam, coordinates.b
epoch_factor = ClosedForm(
    coordinates.factor(toy.eta, i),
    coordinates.EPOCH,
    "What an epoch with batches of b multiplies the error by, along a point of squared norm λ.",
    lambda_=_lam(i),
    eta=toy.eta,
    b=_b,
)
moderate_rate_epochs = ClosedForm(
    orthogonal.MODERATE_EPOCHS,
    orthogonal.THEOREM_1,
    "Theorem 1 needs k₁ to be at least this, when k₁ of the k epochs are at the rate η and the "
    "rest at η₂. R is the other coordinates' squares at the start over the first's, and q bounds "
    "the sizes of their factors.",
    lambda_1=_lam(1),
    lambda_n=_lam(n),
    b=_b,
    eta=toy.eta,
    eta_2=crossover.eta_2,
    q=orthogonal.q,
    R=orthogonal.share_of(1, (i, 2, n)),
    epsilon=orthogonal.epsilon,
    k=toy.k,
    k_1=crossover.k_1,
)
small_rate_epochs = ClosedForm(
    orthogonal.SMALL_RATE_EPOCHS,
    orthogonal.THEOREM_3,
    "Theorem 3, and with b = n Theorem 2: enough epochs at the rate η₂. λ_next is the second "
    "smallest λ, and R the other coordinates' squares at the start over the last's.",
    lambda_1=_lam(1),
    lambda_next=_lam(n - 1),
    lambda_n=_lam(n),
    b=_b,
    eta_2=crossover.eta_2,
    R=orthogonal.share_of(n, (i, 1, n - 1)),
    epsilon=orthogonal.epsilon,
)
best_test_error = ClosedForm(
    generalisation.BEST,
    generalisation.THEOREM_4,
    "Theorem 4: the least test error inside the span at training loss A, for test covariance μI.",
    mu=generalisation.mu,
    n=n,
    A=generalisation.A,
    lambda_1=_lam(1),
)
