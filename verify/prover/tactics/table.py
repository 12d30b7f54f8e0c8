"""Every tactic's record. This module imports no tactic: the registry loads each when it is needed.

To add one, write a function from a `Goal` to its `Move`s, and give it a row here.

`goal.f` is the goal's normal form, compared with 0 by `goal.op`, and `goal.written` is the goal as
it was typed. Look first, and call the kernel only in the move's `run`. The function's docstring is
the tactic's description: it names the method, and shows a goal before and after. `one_sign` in
`algebra/comparisons.py` is a short example.

- `rank`: lower is tried first. Ranks are tens, to leave room. Those on chance are negative.
- `name`: the function's path below `tactics/`.
- `label`: what a user is told was tried.
- `applies`: the sort of goal, such as `sampled`, `unsampled` or `compound`.
- `triggers`: operators, of which the goal or a fact must have one. "root", "reciprocal", "power",
  "real" and "integer" count too.
- `needed_by`: the id of a claim in `benchmarks/claims/tactics.toml` that is undecided without it.
- `nesting`: for a tactic whose subgoals look like its goal.
"""

from certiform.verify.kernel.operators import COUNTING, EXTREMA, SMOOTH
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import Goal
from certiform.verify.prover.engine.registry import Nesting, Registry, Tactic
from certiform.verify.prover.engine.scope import Technique as T
from certiform.verify.prover.numbers.atoms import (
    PIECEWISE,
    RANGES,
    all_atoms,
    has_matrices,
    has_op,
    is_about_matrices,
)


def comparison(goal: Goal) -> bool:
    """Any comparison. This is for tactics that are faster than drawing samples."""
    return goal.is_comparison


def compound(goal: Goal) -> bool:
    """A goal that is no comparison of numbers."""
    return not goal.is_comparison


def certain(goal: Goal) -> bool:
    """Any goal with no mean, and no "almost surely", that has yet to be taken apart."""
    return not has_op(goal.written, "random", "almost_surely")


def anything(_goal: Goal) -> bool:
    return True


def with_means(goal: Goal) -> bool:
    """A comparison of means, of numbers or of matrices. It may hold almost surely."""
    is_compared = goal.is_comparison or goal.f.op in ("matrix_eq", "almost_surely")
    return is_compared and has_op(goal.written, "mean", "conditional")


def with_chance(goal: Goal) -> bool:
    return has_op(goal.written, "outcome")


def without_chance(goal: Goal) -> bool:
    return goal.is_comparison and not with_chance(goal)


def with_probabilities(goal: Goal) -> bool:
    """A comparison with the mean of an indicator."""
    bodies = (each.args[0].args[1] for each in all_atoms(goal.f) if each.op == "mean")
    return goal.is_comparison and any(body.op == "ite" for body in bodies)


def sampled(goal: Goal) -> bool:
    return goal.holds_at_samples


def unsampled(goal: Goal) -> bool:
    return goal.is_comparison and not goal.has_samples


def plausible(goal: Goal) -> bool:
    """A comparison that no sample speaks against."""
    return sampled(goal) or unsampled(goal)


def symbolic(goal: Goal) -> bool:
    """Any goal that has no samples."""
    return not goal.has_samples


def with_matrices(goal: Goal) -> bool:
    """A goal that is not about numbers alone, where it or a fact has more than inner products."""
    scope = goal.scope
    definitions = (each.equations[-1] for each in scope.recurrences)
    whole = Term("and", goal.written, *(fact.formula for fact in scope.stated), *definitions)
    is_open = T.ABSTRACTION not in scope.path and (compound(goal) or has_matrices(goal.f))
    return is_open and is_about_matrices(whole)


def structural(goal: Goal) -> bool:
    """With no samples; or with a product, an extreme, or a sum whose terms use its end."""
    if not goal.has_samples:
        return goal.is_comparison
    folds = [a for a in all_atoms(goal.f) if a.op in ("sum", "product", *EXTREMES) and a.free]
    is_open = any(a.op != "sum" or a.args[2].free & a.args[3].free for a in folds)
    return is_open and T.ABSTRACTION not in goal.scope.path and sampled(goal)


def inductive(goal: Goal) -> bool:
    return structural(goal) or goal.f.op in ("matrix_eq", "psd")


CHANCE = ("random", "almost_surely")
CIRCULAR = ("sin", "cos", "tan", "asin", "acos", "atan", "asinh")
EXTREMES = ("range_min", "range_max")
MATRICES = ("matrix", "identity", "diag", "unit", "zeros")
OPAQUE = (*SMOOTH, *COUNTING, *RANGES, "power", "function")
NORMS = ("norm_in", "steepest", "smooth_in", "eig", "entry_sign", "svd_power")
INDUCTION = Nesting(T.INDUCTION)

# A row: rank, function, label; when it applies, its triggers, a claim that needs it, its nesting.
# fmt: off
TACTICS = Registry([
    Tactic(-240, "tails.gaussians.by_stein", "Stein's identity",
           with_chance, ("gaussian",), "gaussian-fourth-moment"),
    Tactic(-230, "tails.chernoff.generating_function", "the generating function",
           with_chance, ("exp",), "hoeffding-lemma-for-a-mean"),
    Tactic(-220, "tails.signs.of_means", "the signs of means",
           without_chance, ("mean",), "bernstein"),
    Tactic(-210, "processes.measurability.by_parts", "what is known",
           compound, ("known",), "sgd-conditional-descent"),
    Tactic(-200, "processes.integrability.by_growth", "growth",
           compound, ("integrable",), "sgd-conditional-descent"),
    Tactic(-190, "processes.independence.of_functions", "independence",
           compound, ("independent",), "independent-functions"),
    Tactic(-180, "tails.unions.by_cells", "the cells of the events",
           with_probabilities, ("ite",), "two-good-events"),
    Tactic(-170, "tails.markov.by_a_mean", "Markov's inequality",
           with_probabilities, ("ite",), "markov"),
    Tactic(-160, "tails.chernoff.by_an_exponential", "Chernoff's method",
           with_probabilities, ("ite",), "azuma"),
    Tactic(-150, "tails.ville.maximal", "Ville's inequality",
           with_probabilities, ("range_max",), "ville"),
    Tactic(-140, "tails.unions.by_union", "the union bound",
           with_probabilities, ("ite",), "union-bound"),
    Tactic(-130, "tails.markov.by_a_new_mean", "Markov's inequality",
           with_probabilities, ("ite",), "weak-law"),
    Tactic(-120, "processes.comparisons.by_extrema", "what an extremum is",
           with_means, EXTREMA, "sgd-mean-of-the-least"),
    Tactic(-110, "processes.jensen.through_a_bound", "Jensen's inequality",
           with_means, ("mean",), "sgd-smooth-convex-average"),
    Tactic(-100, "processes.comparisons.in_the_mean", "sum of squares",
           with_means, ("matrix",), "sgd-conditional-descent"),
    Tactic(-90, "processes.comparisons.by_linearity", "linearity",
           with_means, CHANCE, "known-preconditioner"),
    Tactic(-80, "processes.comparisons.by_given_steps", "the given steps",
           with_means, ("forall",), "recursion-between-means"),
    Tactic(-70, "processes.many_steps.telescoping", "telescoping",
           with_means, ("sum", *EXTREMES), "sgd-biased"),
    Tactic(-60, "processes.comparisons.by_terms", "term by term",
           with_means, ("sum",), "squared-means-add-up", Nesting(T.TERMWISE, seconds=1.2)),
    Tactic(-50, "processes.comparisons.by_induction", "induction",
           with_means, ("integer",), "sgd-strongly-convex-distance", INDUCTION),
    Tactic(-40, "processes.comparisons.by_moments", "the moments",
           with_means, CHANCE, "averaged-noise"),
    Tactic(-30, "processes.comparisons.by_monotonicity", "the mean of an inequality",
           with_means, CHANCE, "mean-of-the-larger"),
    Tactic(-20, "processes.abstraction.at_one_outcome", "one outcome at a time",
           anything, CHANCE, "adagrad-norm-log-sum"),
    Tactic(-15, "processes.comparisons.by_averaged_hypotheses", "the mean of a hypothesis",
           without_chance, ("almost_surely",), "floor-below-the-mean"),
    Tactic(-10, "processes.comparisons.as_numbers", "means as numbers",
           with_means, CHANCE, "series-of-means"),
    Tactic(4, "functions.extrema.characterised", "what an extremum is",
           certain, EXTREMA, "conjugate-of-the-square"),
    Tactic(5, "norms.duality.best_steps", "the best step",
           certain, ("smooth_in",), "gradient-gap-in-any-norm"),
    Tactic(6, "functions.instantiation.instantiation", "the points in sight",
           certain, ("every",), "pl-rate-for-all-points"),
    Tactic(8, "functions.chain_rule.chain_rule", "the chain rule",
           certain, ("derivative", "differentiable"), "slope-along-a-line"),
    Tactic(10, "algebra.solver.small_goals", "z3",
           comparison, (), "floor-half"),
    Tactic(20, "logic.alternatives", "one alternative",
           compound, ("or",), "disjunction"),
    Tactic(30, "sequences.series.convergence", "a comparison test",
           compound, ("converges",), "sgd-stationary-variance"),
    Tactic(40, "logic.negation", "contradiction",
           compound, ("not",), "invertible-is-not-zero"),
    Tactic(50, "analysis.derivatives.derivatives", "differentiating",
           sampled, ("derivative",), "derivative-of-x-log-x"),
    Tactic(52, "norms.duality.duality", "Hölder's inequality",
           certain, NORMS, "young-in-any-norm"),
    Tactic(54, "norms.descent_rates.at_every_step", "the descent lemma",
           certain, NORMS, "sign-descent-rate"),
    Tactic(56, "norms.loewner.loewner", "Loewner's order",
           certain, (*NORMS, "pd"), "rayleigh-quotient"),
    Tactic(60, "matrices.matrix_goals.cases", "cases",
           with_matrices, ("matrix",), "interpolants-are-pinv-plus-kernel"),
    Tactic(80, "matrices.matrix_goals.rewriting", "the laws of matrices",
           with_matrices, MATRICES, "ridge-push-through"),
    Tactic(90, "sequences.weighted_potentials.weighted_potential", "telescoping",
           unsampled, ("function",), "weighted-recursion-of-stich", Nesting(T.TELESCOPING)),
    Tactic(100, "vectors.norm_bounds.one_more_length", "the triangle inequality",
           unsampled, ("norm2",), "path-length-bounds-distance"),
    Tactic(110, "vectors.inner_products.sum_of_squares", "sum of squares",
           symbolic, ("matrix", "map"), "convex-tangent"),
    Tactic(120, "vectors.norm_bounds.triangle", "the triangle inequality",
           unsampled, ("matrix_sum",), "weighted-triangle"),
    Tactic(130, "vectors.norm_bounds.direction", "Cauchy and Schwarz's inequality",
           unsampled, ("norm2",), "perceptron-norm-grows"),
    Tactic(140, "sequences.series.moves", "a series",
           plausible, ("series",), "sgd-stationary-variance"),
    Tactic(150, "analysis.boxes.constants", "ball arithmetic",
           sampled, (), "near-one-power"),
    Tactic(160, "sequences.unfolding.unfold", "unfolding",
           sampled, ("power", "sum", "function"), "empty-sum"),
    Tactic(170, "sequences.grounding.instantiation", "instantiation",
           structural, (), "abel-summation"),
    Tactic(180, "sequences.recursion_bounds.first_members", "instantiation",
           unsampled, (), "polyak-steps-summed"),
    Tactic(190, "algebra.floors.whole_parts", "the meaning of floor",
           sampled, ("floor",), "hermite-floor"),
    Tactic(200, "algebra.citing.citing", "the lemmas",
           plausible, (), "chebyshev-polynomials-stay-below-one"),
    Tactic(210, "sequences.recursion_bounds.simple_bounds", "simple bounds",
           unsampled, ("function",), "proximal-point-summed-steps"),
    Tactic(220, "sequences.by_parts.by_parts", "summation by parts",
           structural, ("sum",), "regret-falling-steps", INDUCTION),
    Tactic(230, "sequences.termwise.termwise", "term by term",
           structural, ("sum",), "triangle-inequality-with-weights",
           Nesting(T.TERMWISE, (T.TERMWISE, T.TELESCOPING, T.CASES), 1.2)),
    Tactic(240, "means.classical.moves", "the classical inequalities",
           structural, ("sum",), "minkowski-blocks", Nesting(T.MEANS, (T.CASES,), 1.2)),
    Tactic(250, "sequences.strengthening.through_a_sum", "induction",
           structural, ("sum",), "gronwall-with-a-sum", INDUCTION),
    Tactic(260, "induction.direct", "induction",
           inductive, ("integer",), "weight-decay-bounds-norm", INDUCTION),
    Tactic(270, "sequences.telescoping.moves", "telescoping",
           structural, ("integer",), "least-of-the-falls", Nesting(T.TELESCOPING)),
    Tactic(290, "algebra.pieces.around_a_sum", "cases",
           structural, PIECEWISE, "triangle-inequality-with-weights", Nesting(T.CASES, (T.CASES,))),
    Tactic(300, "induction.two_at_a_time", "induction",
           inductive, ("integer",), "second-order-recursion", INDUCTION),
    Tactic(310, "logic.contradiction", "contradiction",
           compound, (), "contradictory-exp"),
    Tactic(320, "algebra.polynomials.under_a_constraint", "a certificate",
           sampled, ("eq",), "cubes-over-sums"),
    Tactic(330, "algebra.substitution.pure_powers", "solving an equation",
           sampled, ("eq",), "shafer-with-a-named-root"),
    Tactic(340, "algebra.substitution.equations", "solving an equation",
           sampled, ("eq",), "sum-log-over-index"),
    Tactic(350, "analysis.circular.circular_first", "the laws of sin and cos",
           sampled, CIRCULAR, "two-arctangents"),
    Tactic(360, "algebra.solver.other_goals", "z3",
           sampled, (), "ceiling-doubling"),
    Tactic(370, "algebra.polynomials.certificates", "a certificate",
           sampled, (), "turkevich-inequality"),
    Tactic(380, "algebra.counting.counting", "the laws of factorials",
           sampled, COUNTING, "factorial-weights-telescope"),
    Tactic(390, "analysis.interval_arithmetic.at_the_start", "interval arithmetic",
           sampled, OPAQUE, "a-cycle-of-powers"),
    Tactic(400, "algebra.comparisons.one_sign", "the sign",
           sampled, (), "a-denominator-with-exp"),
    Tactic(410, "analysis.bounds.from_facts", "a known bound",
           sampled, OPAQUE, "suffix-average-weights"),
    Tactic(420, "algebra.combination.cancelling", "a multiple of a hypothesis",
           sampled, ("sum", "function"), "square-of-a-recurrence-that-may-vanish"),
    Tactic(430, "algebra.substitution.arguments", "a change of variable",
           sampled, SMOOTH, "log-of-a-sum"),
    Tactic(440, "sequences.series.as_a_bound", "a bound on a sum",
           sampled, ("sum",), "adam-root-weights"),
    Tactic(450, "sequences.scalar_induction.direct", "induction",
           sampled, ("integer",), "gauss-floor-sum"),
    Tactic(460, "analysis.closed_forms.closed_forms", "a closed form",
           sampled, ("sum",), "nested-sum"),
    Tactic(470, "algebra.floors.residues", "cases",
           sampled, ("floor",), "remainders"),
    Tactic(480, "algebra.floors.meaning", "the meaning of floor",
           sampled, ("floor",), "floor-log2-below-power"),
    Tactic(490, "algebra.pieces.pieces", "cases",
           sampled, PIECEWISE, "softplus-gap"),
    Tactic(500, "analysis.bounds.in_several_variables", "Taylor bounds",
           sampled, OPAQUE, "log-in-two-variables"),
    Tactic(510, "analysis.exp_log_form.canonical", "the laws of exp, log and powers",
           sampled, ("exp", "log", "pow", "floor", "abs"), "exact-tie-of-constants"),
    Tactic(520, "algebra.pieces.bases", "cases",
           sampled, ("power",), "noise-accumulation"),
    Tactic(530, "algebra.factoring.factors", "factoring",
           sampled, (), "shapiro-4"),
    Tactic(540, "analysis.bounds.on_sums", "a bound on a sum",
           sampled, ("sum",), "harmonic-half-tail"),
    Tactic(550, "analysis.closed_forms.common_start", "a common start for sums",
           sampled, ("sum",), "moving-lower-end"),
    Tactic(560, "analysis.integers.short_sums", "cases",
           sampled, ("sum",), "sum-log-over-index"),
    Tactic(570, "analysis.logarithms.of_powers", "taking logarithms",
           sampled, ("exp",), "ceiling-doubling"),
    Tactic(580, "analysis.integers.as_reals", "integers as real numbers",
           sampled, ("integer",), "sine-of-an-integer"),
    Tactic(590, "analysis.interval_arithmetic.with_room", "interval arithmetic",
           sampled, (), "a-triangular-region"),
    Tactic(600, "algebra.substitution.exponentials", "a change of variable",
           sampled, ("exp",), "three-way-logsumexp"),
    Tactic(610, "analysis.subdivision.intervals", "the sign of a derivative",
           sampled, ("real",), "chernoff-lower-tail"),
    Tactic(620, "analysis.asymptotics.windows", "the sign of a derivative",
           sampled, ("real",), "entropy-above-parabola"),
    Tactic(630, "analysis.angles.expansion", "the laws of sin and cos",
           sampled, CIRCULAR, "sine-is-subadditive"),
    Tactic(640, "analysis.bounds.in_one_variable", "Taylor bounds",
           sampled, OPAQUE, "log-of-a-floor"),
    Tactic(650, "algebra.roots.squaring", "squaring",
           sampled, ("root",), "triangle-inequality-in-coordinates"),
    Tactic(660, "algebra.quadratic.discriminant", "a discriminant",
           sampled, (), "cauchy-schwarz-in-five-dimensions"),
    Tactic(670, "algebra.quadratic.line_ends", "the ends of a range",
           sampled, (), "linear-in-six-of-ten"),
    Tactic(680, "algebra.combination.combination", "a multiple of a hypothesis",
           sampled, OPAQUE, "multiple-of-a-hypothesis"),
    Tactic(690, "analysis.monotone.monotone", "the sign of a derivative",
           sampled, (), "cube-root-and-log"),
    Tactic(700, "analysis.monotone.concave", "concavity",
           sampled, OPAQUE, "concavity"),
    Tactic(710, "algebra.factoring.numerators", "factoring",
           sampled, ("reciprocal",), "damped-oscillation"),
    Tactic(720, "sequences.scalar_induction.on_powers_or_pairs", "induction",
           sampled, ("integer",), "chebyshev-rate"),
    Tactic(730, "analysis.contraposition.contraposition", "contraposition",
           sampled, OPAQUE, "implication"),
])
# fmt: on
