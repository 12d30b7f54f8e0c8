"""Every tactic's record. This module imports no tactic: the registry loads each when it is needed.

To add one, write a function from a `Goal` to its `Move`s, and give it a row here.
"""

from certiform.verify.kernel.operators import COUNTING, SMOOTH
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import Goal
from certiform.verify.prover.engine.registry import Nesting, Registry, Tactic
from certiform.verify.prover.engine.scope import Technique as T
from certiform.verify.prover.numbers.atoms import (
    PIECEWISE,
    RANGES,
    all_atoms,
    has_matrices,
    is_about_matrices,
)


def comparison(goal: Goal) -> bool:
    """Any comparison. This is for tactics that are faster than drawing samples."""
    return goal.is_comparison


def compound(goal: Goal) -> bool:
    """A goal that is no comparison of numbers."""
    return not goal.is_comparison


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


CIRCULAR = ("sin", "cos", "tan", "asin", "acos", "atan", "asinh")
EXTREMES = ("range_min", "range_max")
MATRICES = ("matrix", "identity", "diag", "unit", "zeros")
OPAQUE = (*SMOOTH, *COUNTING, *RANGES, "power", "function")
INDUCTION = Nesting(T.INDUCTION)

_RECORDS = (
    Tactic(50, "algebra.solver.small_goals", "z3", comparison, (), ""),
    Tactic(60, "logic.alternatives", "one alternative", compound, ("or",), ""),
    Tactic(70, "sequences.series.convergence", "a comparison test", compound, ("converges",), ""),
    Tactic(80, "logic.negation", "contradiction", compound, ("not",), ""),
    Tactic(90, "analysis.derivatives.derivatives", "differentiating", sampled, ("derivative",), ""),
    Tactic(110, "matrices.matrix_goals.cases", "cases", with_matrices, ("matrix",), ""),
    Tactic(120, "matrices.contraction.contraction", "contraction", with_matrices, ("matrix",), ""),
    Tactic(
        130,
        "matrices.matrix_goals.rewriting",
        "the laws of matrices",
        with_matrices,
        MATRICES,
        "",
    ),
    Tactic(
        135,
        "sequences.weighted_potentials.weighted_potential",
        "telescoping",
        unsampled,
        ("function",),
        "weighted-recursion-of-stich",
        nesting=Nesting(T.TELESCOPING),
    ),
    Tactic(
        138,
        "vectors.norm_bounds.one_more_length",
        "the triangle inequality",
        unsampled,
        ("norm2",),
        "path-length-bounds-distance",
    ),
    Tactic(
        140,
        "vectors.inner_products.sum_of_squares",
        "sum of squares",
        symbolic,
        ("matrix", "map"),
        "",
    ),
    Tactic(
        142,
        "vectors.norm_bounds.triangle",
        "the triangle inequality",
        unsampled,
        ("matrix_sum",),
        "sum-of-bounded-vectors",
    ),
    Tactic(
        144,
        "vectors.norm_bounds.direction",
        "Cauchy and Schwarz's inequality",
        unsampled,
        ("norm2",),
        "perceptron-norm-grows",
    ),
    Tactic(150, "sequences.series.moves", "a series", plausible, ("series",), ""),
    Tactic(160, "analysis.boxes.constants", "ball arithmetic", sampled, (), ""),
    Tactic(
        170, "sequences.unfolding.unfold", "unfolding", sampled, ("power", "sum", "function"), ""
    ),
    Tactic(180, "sequences.grounding.instantiation", "instantiation", structural, (), ""),
    Tactic(
        185,
        "sequences.recursion_bounds.first_members",
        "instantiation",
        unsampled,
        (),
        "polyak-steps-summed",
    ),
    Tactic(190, "algebra.floors.whole_parts", "the meaning of floor", sampled, ("floor",), ""),
    Tactic(200, "algebra.citing.citing", "the lemmas", plausible, (), ""),
    Tactic(
        210,
        "sequences.recursion_bounds.simple_bounds",
        "simple bounds",
        unsampled,
        ("function",),
        "",
    ),
    Tactic(
        225,
        "sequences.by_parts.by_parts",
        "summation by parts",
        structural,
        ("sum",),
        "regret-falling-steps",
        nesting=INDUCTION,
    ),
    Tactic(
        230,
        "sequences.termwise.termwise",
        "term by term",
        structural,
        ("sum",),
        "",
        nesting=Nesting(T.TERMWISE, (T.TERMWISE, T.TELESCOPING, T.CASES), 1.2),
    ),
    Tactic(
        240,
        "means.classical.moves",
        "the classical inequalities",
        structural,
        ("sum",),
        "",
        nesting=Nesting(T.MEANS, (T.CASES,), 1.2),
    ),
    Tactic(
        250,
        "sequences.strengthening.through_a_sum",
        "induction",
        structural,
        ("sum",),
        "",
        nesting=INDUCTION,
    ),
    Tactic(260, "induction.direct", "induction", inductive, ("integer",), "", nesting=INDUCTION),
    Tactic(
        270,
        "sequences.telescoping.moves",
        "telescoping",
        structural,
        ("integer",),
        "",
        nesting=Nesting(T.TELESCOPING),
    ),
    Tactic(
        280,
        "sequences.strengthening.with_a_potential",
        "induction",
        structural,
        ("sum",),
        "",
        nesting=INDUCTION,
    ),
    Tactic(
        310,
        "algebra.pieces.around_a_sum",
        "cases",
        structural,
        PIECEWISE,
        "",
        nesting=Nesting(T.CASES, (T.CASES,)),
    ),
    Tactic(
        320, "induction.two_at_a_time", "induction", inductive, ("integer",), "", nesting=INDUCTION
    ),
    Tactic(330, "logic.contradiction", "contradiction", compound, (), ""),
    Tactic(340, "algebra.polynomials.under_a_constraint", "a certificate", sampled, ("eq",), ""),
    Tactic(350, "algebra.substitution.pure_powers", "solving an equation", sampled, ("eq",), ""),
    Tactic(360, "algebra.substitution.equations", "solving an equation", sampled, ("eq",), ""),
    Tactic(
        370, "analysis.circular.circular_first", "the laws of sin and cos", sampled, CIRCULAR, ""
    ),
    Tactic(380, "algebra.solver.other_goals", "z3", sampled, (), ""),
    Tactic(390, "algebra.polynomials.certificates", "a certificate", sampled, (), ""),
    Tactic(410, "algebra.counting.counting", "the laws of factorials", sampled, COUNTING, ""),
    Tactic(
        420, "analysis.interval_arithmetic.at_the_start", "interval arithmetic", sampled, OPAQUE, ""
    ),
    Tactic(440, "algebra.comparisons.one_sign", "the sign", sampled, (), ""),
    Tactic(450, "analysis.bounds.from_facts", "a known bound", sampled, OPAQUE, ""),
    Tactic(
        460,
        "algebra.combination.cancelling",
        "a multiple of a hypothesis",
        sampled,
        ("sum", "function"),
        "",
    ),
    Tactic(470, "algebra.substitution.arguments", "a change of variable", sampled, SMOOTH, ""),
    Tactic(480, "sequences.series.as_a_bound", "a bound on a sum", sampled, ("sum",), ""),
    Tactic(490, "sequences.scalar_induction.direct", "induction", sampled, ("integer",), ""),
    Tactic(500, "analysis.closed_forms.closed_forms", "a closed form", sampled, ("sum",), ""),
    Tactic(510, "algebra.floors.residues", "cases", sampled, ("floor",), ""),
    Tactic(520, "algebra.floors.meaning", "the meaning of floor", sampled, ("floor",), ""),
    Tactic(530, "algebra.pieces.pieces", "cases", sampled, PIECEWISE, ""),
    Tactic(550, "analysis.bounds.in_several_variables", "Taylor bounds", sampled, OPAQUE, ""),
    Tactic(
        560,
        "analysis.exp_log_form.canonical",
        "the laws of exp, log and powers",
        sampled,
        ("exp", "log", "pow", "floor", "abs"),
        "",
    ),
    Tactic(570, "algebra.pieces.bases", "cases", sampled, ("power",), ""),
    Tactic(580, "algebra.factoring.factors", "factoring", sampled, (), ""),
    Tactic(590, "analysis.bounds.on_sums", "a bound on a sum", sampled, ("sum",), ""),
    Tactic(
        600, "analysis.closed_forms.common_start", "a common start for sums", sampled, ("sum",), ""
    ),
    Tactic(610, "analysis.integers.short_sums", "cases", sampled, ("sum",), ""),
    Tactic(650, "analysis.logarithms.of_powers", "taking logarithms", sampled, ("exp",), ""),
    Tactic(
        660, "analysis.integers.as_reals", "integers as real numbers", sampled, ("integer",), ""
    ),
    Tactic(670, "analysis.interval_arithmetic.with_room", "interval arithmetic", sampled, (), ""),
    Tactic(690, "algebra.substitution.exponentials", "a change of variable", sampled, ("exp",), ""),
    Tactic(
        700, "analysis.subdivision.intervals", "the sign of a derivative", sampled, ("real",), ""
    ),
    Tactic(720, "analysis.asymptotics.windows", "the sign of a derivative", sampled, ("real",), ""),
    Tactic(730, "analysis.angles.expansion", "the laws of sin and cos", sampled, CIRCULAR, ""),
    Tactic(740, "analysis.bounds.in_one_variable", "Taylor bounds", sampled, OPAQUE, ""),
    Tactic(760, "algebra.roots.squaring", "squaring", sampled, ("root",), ""),
    Tactic(770, "algebra.quadratic.discriminant", "a discriminant", sampled, (), ""),
    Tactic(780, "algebra.quadratic.line_ends", "the ends of a range", sampled, (), ""),
    Tactic(
        790, "algebra.combination.combination", "a multiple of a hypothesis", sampled, OPAQUE, ""
    ),
    Tactic(800, "analysis.monotone.monotone", "the sign of a derivative", sampled, (), ""),
    Tactic(810, "analysis.monotone.concave", "concavity", sampled, OPAQUE, ""),
    Tactic(820, "algebra.factoring.numerators", "factoring", sampled, ("reciprocal",), ""),
    Tactic(
        880, "sequences.scalar_induction.on_powers_or_pairs", "induction", sampled, ("integer",), ""
    ),
)
TACTICS = Registry(_RECORDS)
