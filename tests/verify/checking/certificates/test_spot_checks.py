import ast
import json
from fractions import Fraction
from pathlib import Path

import pytest

from certiform.verify.checking import recheck
from certiform.verify.checking.certificates import document
from certiform.verify.checking.certificates.spot import check
from certiform.verify.checking.certificates.spot.check import spot_check
from certiform.verify.checking.certificates.tables import Reader, Writer
from certiform.verify.kernel.building import ONE, ZERO, add, eq, for_each, mul, number, variable
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import Term
from tests.reading import parse_formula

SAMPLES = Path(__file__).parent / "samples"
FAULTS = Path(__file__).parents[3] / "faults"
x, y = variable("x"), variable("y")
i, k, n = (variable(name, "integer") for name in "ikn")


def formula(text):
    return parse_formula(text, {"x": "real", "y": "real", "z": "real", "n": "integer"})


def statement(conclusion, *hypotheses):
    return Statement("claim", tuple(map(formula, hypotheses)), formula(conclusion))


def p(index):
    return Term("function", index, value="p")


def test_it_alone_rejects_what_a_faulty_kernel_lets_through(monkeypatch):
    monkeypatch.setattr(recheck.Prover, "replay", lambda *_, **__: {"goals": []})
    proofs, _ = document.load(FAULTS / "one-is-two.json")
    result = recheck.Recheck(recheck.recheck_proofs(proofs, None, 60))
    claims = {claim.id: claim for claim in result.claims}
    assert not result.passed
    assert result.totals["rejected"] == 2
    assert claims["one-is-two"].detail.endswith("the claim is false")
    assert "the hypotheses hold at x = " in claims["x-positive"].detail


def test_the_points_are_counted_and_untested_claims_are_named(cli, monkeypatch):
    output = json.loads(cli("recheck", SAMPLES / "format1.json", "--json").stdout)
    points = {claim["id"]: claim["points"] for claim in output["claims"]}
    assert points.pop("false") is None
    assert min(points.values()) >= 10
    assert (output["points"], output["untested"]) == (sum(points.values()), [])
    monkeypatch.setattr(check, "ATTEMPTS", 0)
    done = cli("recheck", SAMPLES / "format1.json")
    assert done.returncode == 0
    assert "Tested at no point: square, main, impossible." in done.stdout


@pytest.mark.parametrize(
    ("true", "false", "hypotheses"),
    [
        ("x^2 >= 0", "x^2 > 0", []),
        ("x = 0 or x/x = 1", "x/x = 1", []),
        ("exp(log(x)) = x", "exp(log(x)) = x + 1/10^40", ["x > 0"]),
        ("sqrt(x)^2 <= x", "sqrt(x^2) = -x", ["x > 0"]),
        ("(x + 10^90) - 10^90 = x", "exp(x + 1/10^50) <= exp(x)", []),
        ("x*y <= 1/4", "x*y >= 1/4", ["x + y = 1"]),
        ("x > 1000", "x > 1000.0001", ["x > 1000", "x < 1000.0001"]),
        ("z > 0", "z > 1", ["x > 0", "y > 0", "z*(x + y) = x"]),
    ],
)
def test_a_true_claim_passes_and_its_false_neighbour_fails(true, false, hypotheses):
    passed = spot_check(statement(true, *hypotheses))
    assert (passed.failure, passed.points >= 5) == ("", True)
    assert spot_check(statement(false, *hypotheses)).failure


def test_it_finds_sorted_priors():
    hypotheses = (
        Term("ge", k, number(3)),
        for_each(i, ONE, k, Term("gt", p(i), ZERO)),
        eq(Term("sum", i, ONE, k, p(i)), ONE),
        for_each(i, number(2), k, Term("lt", p(i), p(add(i, number(-1))))),
    )
    true, false = (Statement("s", hypotheses, Term(op, mul(k, p(k)), ONE)) for op in ("lt", "ge"))
    assert spot_check(true).points >= 5
    assert "p(3) = " in spot_check(false).failure


def test_it_finds_orthonormal_matrices():
    u = Term("matrix", n, k, value="U")
    gram = Term("matrix_mul", Term("transpose", u), u)
    hypotheses = Term("ge", k, number(2)), eq(gram, Term("identity", k))
    polar = eq(Term("svd_power", Term("scale", number(3), u), ZERO), u)
    assert spot_check(Statement("s", hypotheses, polar)).points >= 5
    square = eq(Term("moment", u, u), Term("identity", n))
    assert spot_check(Statement("s", hypotheses, square)).failure


def test_it_starts_from_the_example():
    hidden = statement("x < 0", "floor(x) = 12345", "floor(1000*y) = 777")
    assert spot_check(hidden, {"x": Fraction(12345), "y": Fraction(777, 1000)}).failure


def test_it_unfolds_recurrences():
    doubling = (Recurrence(p(n), (ONE,), mul(number(2), p(n))),)
    closed = eq(p(n), Term("pow", number(2), n))
    assert spot_check(Statement("s", (Term("ge", n, ZERO),), closed, doubling)).points >= 5
    assert "undefined at n = -" in spot_check(Statement("s", (), closed, doubling)).failure


def test_nested_derivatives_keep_their_variables_apart():
    inner = Term("derivative", y, x, mul(x, y, y))
    outer = Term("derivative", x, y, mul(x, inner))
    right, wrong = (Statement("s", (), eq(outer, mul(number(c), y, y))) for c in (6, 4))
    assert spot_check(right) == check.SpotCheck(check.POINTS)
    assert spot_check(wrong).failure


def test_what_cannot_be_evaluated_is_not_counted():
    assert spot_check(statement("floor(exp(log(3))) = 3")) == check.SpotCheck(0)


def test_deep_nesting_is_given_up_on():
    quantified, derived = Term("ge", mul(i, i), ZERO), Term("exp", x)
    for _ in range(40):
        quantified, derived = Term("forall", i, quantified), Term("derivative", x, x, derived)
    for conclusion in quantified, Term("gt", derived, ZERO):
        assert spot_check(Statement("s", (), conclusion)) == check.SpotCheck(0)


def test_it_shares_only_syntax_with_the_kernel():
    shared = {
        alias.name
        for path in Path(check.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom)
        and node.module.startswith(("certiform", "sympy"))
        and not node.module.startswith(check.__package__)
        for alias in node.names
    }
    assert shared == {
        *("Term", "Symbol", "Statement", "Recurrence", "BINDERS", "COMPARISONS"),
        *("Listed", "INDEX", "Samples", "Affine", "Hull", "Formula", "ARGUMENT"),
        *("Drawn", "Law", "Finite", "Geometric", "Normal"),
    }


def test_an_opaque_term_is_stored_whole_and_confirmed_at_no_point():
    column = Term("opaque_matrix", n, ONE, x, value=r"#\odot#")
    claim = Term("ge", Term("opaque", column, y, value="D"), ZERO)
    writer = Writer()
    row = writer.term(claim)
    assert Reader(json.loads(json.dumps(writer.rows))).term(row) == claim
    for stated in claim, Term("ge", Term("norm2", column), ZERO), Term("not", claim):
        found = spot_check(Statement("claim", (), stated))
        assert found == check.SpotCheck(0)
