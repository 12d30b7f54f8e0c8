"""Lemma 1 in full: the data model satisfies Assumption 1, so Proposition 2 applies to it.

U sorts the priors, and V completes the means, in that order, to a basis.
"""

from sympy import Matrix, Rational, Trace

from certiform.theory import textbook
from certiform.theory.claim import Claim, Diagonal, Rewrite, Step, Use
from certiform.theory.notation import (
    Completion,
    Diag,
    Expr,
    Sorting,
    Unit,
    both,
    each,
    eq,
    given,
    held,
)
from certiform.theory.specgd import model
from certiform.theory.specgd.lemma1 import LEMMA_1, eigenvalue
from certiform.theory.specgd.model import (
    DATA_MODEL,
    PAPER,
    SPECGD,
    M,
    W_spec,
    c,
    classes,
    d,
    diag,
    eta,
    instance,
    j,
    k,
    p,
    t,
    v,
)
from certiform.theory.specgd.proposition2 import PROPOSITION_2, SPECTRA, net_steps, specgd_entry

P = Diag(j, k, k, p(j))
U = Sorting(P)
V = Completion(M * U)


def sigma(i: Expr) -> Expr:
    """The i-th largest prior: the entry of UᵀPU at (i, i)."""
    return held(Trace(Unit(k, i).T * U.T * P * U * Unit(k, i)))


def lam(i: Expr) -> Expr:
    """The i-th largest eigenvalue of Σx."""
    return eigenvalue.xreplace({model.sigma(c): sigma(i), c: i})


_FACTORS = {model.U: U, model.V: V, model.sigma(c): sigma(c)}
_ALL = _FACTORS | {model.lam(c): lam(c)}

_means = Matrix([[1, 1, 1], [1, -1, 1], [1, 1, -1], [1, -1, -1]]) / 2
_example = instance([Rational(1, 6), Rational(1, 2), Rational(1, 3)], Rational(1, 4), _means)

_sorts = Use(textbook.sorting, {textbook.n: k, textbook.f(j): p(j), textbook.x: 0})
_positive = Step(
    "sorted, the priors are still positive",
    given(each((textbook.i, 1, k), p(textbook.i) > 0), each(classes, sigma(c) > 0)),
    (_sorts,),
    general=True,
)

EXISTS = Claim(
    id="specgd.lemma1.exists",
    title="Lemma 1: the data model satisfies Assumption 1",
    citation=PAPER.at("Lemma 1"),
    given=DATA_MODEL,
    claim=both(
        *(formula.xreplace(_ALL) for formula in SPECTRA),
        each((c, 1, k - 1), sigma(c) >= sigma(c + 1)),
        each((c, 1, d - 1), lam(c) >= lam(c + 1)),
        each((c, 1, d), lam(c) >= 0),
    ),
    steps=(
        _sorts,
        Use(_positive, {}),
        Use(textbook.basis_completion, {textbook.m: d, textbook.r: k, textbook.U: M * U}),
        Use(LEMMA_1, _FACTORS),
    ),
    point=_example,
    note="U is sorting(P), where P is the diagonal matrix of the priors, and V is completion(M·U). "
    "The conclusion holds every hypothesis that Proposition 2 makes of the data, and the order of "
    "both spectra. That d ≥ k follows from the means being orthonormal.",
)

# The eigenvalue of a class is its prior plus the noise, so the corollary needs no cases.
_by_eigenvalue = net_steps(model.sigma(c) / model.lam(c) / eta, t)
_by_prior = net_steps(model.sigma(c) / (model.sigma(c) + v) / eta, t)
_shifted = each(classes, eq(model.lam(c), model.sigma(c) + v))
_targets = Step(
    "",
    given(_shifted, eq(diag(_by_eigenvalue, k, d), diag(_by_prior, k, d))),
    (Diagonal(Step("", each(classes, eq(_by_eigenvalue, _by_prior)), (Rewrite(_shifted),)), d),),
    general=True,
)
_defined = Step("by Lemma 1, every target is defined", each(classes, sigma(c) + v > 0), (EXISTS,))

ITERATES = Claim(
    id="specgd.prop2.data-model",
    title="Proposition 2 for the data model",
    citation=PAPER.beyond("Lemma 1 and Proposition 2"),
    recurrence=(SPECGD,),
    given=(*DATA_MODEL, eta > 0, t >= 0),
    claim=eq(W_spec(t), U * diag(specgd_entry(sigma(c) / (sigma(c) + v), t), k, d) * V.T),
    steps=(EXISTS, _defined, Use(PROPOSITION_2, _ALL), Use(_targets, _ALL)),
    point=_example | {eta: Rational(1, 4), t: 4},
    note="The repaired proposition, with Lemma 1's U and V, and only the data model assumed.",
)

CLAIMS = (EXISTS, ITERATES)
