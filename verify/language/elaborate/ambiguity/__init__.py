r"""Refuses what a reader of the paper could take in two ways, and says how to settle it.

A verdict carries no doubt: a reading is the only sensible one, or there is none. Each check takes a
node and the usage of all the claim's names. Those in `statements` need the finished terms.

A new check is one function and one table entry.

What is refused, here or by the grammars:

- An unclear reach: `L/2\alpha`, `\log 2n`, `\log n\sqrt n`, `\log(1+x)^2`, `\sum_{i=1}^n a - i`,
  `x^1/2`.
- TeX prints it otherwise: `x^10`, `2{a+b}`, `log(x)`.
- A call or a product: undeclared: `f(x)`, `\sigma(x+y)`, `\Delta W`, `x\,dy`, `E\lVert x\rVert`.
- A power, a transpose or an iterate: `A^T` beside a number T; `V^{k+1} \le V^k`; `x_{(i)}`.
- One name or two: `\epsilon` beside `\varepsilon`, `\mathbf x` beside `x`, `mu` beside `μ`, `ab`
  beside `a` and `b`.
- A number or a matrix: undeclared: `\mathbf A`, `Ax` for a vector x, `I - \eta H`.
- A condition or a claim: `x^2 \ge x,\quad x \ge 1`; `\text{where } \eta = 1/L \le 1`;
  `\forall x, \eta > 0`; `x := x + 1`.
- A constant that may vary: `d/dx[y]` given `y = x^2`; a step's `g` given `g = 1/k`; a sum of `a_i`
  given `a_i >= 0` for one i; `for all eta: x(n) > 0` where x's recurrence has eta.
- One value or all: the hypothesis `f(x) = Sum(h[j](x), ..)`, where f is taken elsewhere too;
  `s > 0` beside `\inf_s`; `sup(a, b)`.
- An unclear set or value: `\mathbb N` and `\mathbb R_+`, unless a hypothesis rules out 0; `x + e`;
  an `f^*` that no hypothesis defines; a product from T down to 1.
- Left unsaid: `\dots`, `O(..)`, `\approx`, a sum without bounds, an unknown macro, a mean of
  nothing random.
- Not in the language: an extremum over a set, as in `\inf_{s>0}`; `\arg\max`, integrals, limits,
  p-norms other than 1, 2 and ∞.

Where a name is the cause, declaring it settles the matter.

Of chance, these are refused:

- The hypothesis `E_t(X) = Y`, unless Y is visibly known at t. It would assume that. Add
  `known(Y, t)` if it is meant.
- The hypothesis `y = x - g`, for a random vector g and a y that is not random. It would make g a
  constant.
- `\mathbb E_{t-1}[X_t]`, `\mathbb E_t[X_{t+1}]`; `\mathbb E_\xi`, `\mathbb E_{i_t}`, a lone
  `\mathbb E_i[g_i]`. The first two skip a step here. A subscript is a step, not what is averaged
  over.
- `if X >= 0 then E(X) >= 0`; `X \le 0 \text{ if } Y \ge 0`. The condition may be almost sure, or
  pick out some outcomes.
- `\mathbb E X \log X`, `\mathbb E(X - a)(Y - b)`, `\lVert X\rVert_2` of a random number. The mean
  may cover the later factor, and the norm may be over the outcomes. Write `\mathbb E[..]`.
- `\mathcal N(m, \sigma)`, `\overset{iid}{\sim}`, `X \perp Y \perp Z`; `\mathcal G_t` beside
  `\mathcal F_t`. σ may be the variance or its root. Independence is a hypothesis of its own. A
  claim has one filtration.
- An undeclared `Y`, `\tilde X` or vector sequence under a mean; `P(A | B)`. It may be random:
  declare it either way. The bar may be "or" or "given".
- A random step, size or parameter, of a class or of a Gaussian.
- Something random under `inf`, `argmin`, a derivative or a real `for all` inside a mean. It may not
  be measurable.
"""

from collections.abc import Callable, Mapping

from certiform.verify.language.elaborate.ambiguity import (
    binders,
    products,
    scripts,
    symbols,
    typing,
)
from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.syntax import Node

_OF_NAMES = (symbols.prose, symbols.fonts, symbols.constants, symbols.spellings)
_CHECKS: Mapping[str, tuple[Callable[[Node, Usage], None], ...]] = {
    "name": (*_OF_NAMES, symbols.accents),
    "index": (scripts.styles, scripts.entries, *_OF_NAMES),
    "apply": (symbols.prose,),
    "pow": (scripts.transposes, scripts.iterates, scripts.styles, symbols.prose, symbols.fonts),
    "transpose": (scripts.transposes,),
    "mul": (products.calls, products.operators, products.words, products.matrices),
    "ranged": (binders.integers,),
    "for_all": (binders.integers,),
    "derivative": (binders.derivatives,),
    "mean": (binders.means,),
    "statistic": (binders.events,),
    "add": (symbols.identity,),
    "relation": (binders.definitions, binders.surely, symbols.identity),
}


def check(formula: Node, usage: Usage) -> None:
    """Raises a `NotationError` at the first place that is ambiguous."""
    if not formula.is_latex:
        typing.check(formula.at.source, usage)
    for node in formula.walk():
        for each in _CHECKS.get(node.op, ()):
            each(node, usage)
