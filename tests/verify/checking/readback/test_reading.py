"""An honest statement is read back, and one that is shown as another gets no verdict."""

import json
from pathlib import Path

import pytest
import sympy

from certiform import Claim, catalogue, prove
from certiform.verify.checking.catalogue import abbreviations
from certiform.verify.checking.checker import claims_in
from certiform.verify.checking.readback.reading import read_back
from certiform.verify.kernel.building import TRUE
from certiform.verify.language.printing import kinds, layout, reading, renaming, shown

ROOT = Path(__file__).parents[4]
FILES = [ROOT / "examples/draft.tex", *sorted(ROOT.glob("examples/*.toml"))]
FILES += sorted(ROOT.glob("benchmarks/claims/*.toml"))
NOISY = {"x": "vector", "y": "vector", "w": "noise", "f": "convex", "h": "smooth(L)"}
SHAPED = {"u": "vector(n)", "v": "vector(m)", "A": "matrix(m, n)", "f": "convex"}
n = sympy.Symbol("n", integer=True)
U, V = (sympy.MatrixSymbol(name, n, 1) for name in "UV")


@pytest.fixture(autouse=True)
def _afresh():
    read_back.cache_clear()
    yield
    read_back.cache_clear()


def lines(statement):
    found, problem = read_back(statement)
    assert problem == ""
    formulas = *found.definitions, *found.hypotheses, found.conclusion
    return "\n".join([found.kinds, *map(found.text, formulas)])


def test_the_catalogue_is_read_back_with_its_short_names():
    for claim in catalogue.values():
        found, problem = read_back(claim.statement, (), abbreviations())
        assert problem == "", claim.id
        assert found.short_names == shown.show(claim.statement, (), abbreviations()).short_names


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_every_shipped_claim_is_read_back(path):
    assert [claim.id for claim in claims_in(path) if read_back(claim.statement).problem] == []


@pytest.mark.parametrize(
    ("claim", "part"),
    [
        (Claim("E(norm(y)^2) >= 0", "y = prox(f, g, x - w)", variables=NOISY), "has_prox(f, g)"),
        (
            Claim("c >= 0", "r = log(w[1] + c)", variables=NOISY),
            "almost_surely(w[1] + c > 0)",
        ),
        (Claim("E(r) = 0", "r = w[1]*Sum(q^i, (i, 0, oo))", variables=NOISY), "oo)) = Sum("),
        (Claim("E(h(x + w)) >= h(x)", variables=NOISY), "random vectors w"),
        (Claim("norm(zeros(m, n)) = 0", variables=SHAPED), "norm(zeros(m, n))"),
        (Claim("norm(unit(1, n)) = norm(A) + norm(unit(2, m))", variables=SHAPED), "unit(2, m)"),
        (Claim("f(v) >= u[1]", variables=SHAPED), "convex f on vectors of size m"),
        (Claim("grad(f, 0) = 0", variables={"f": "convex"}), "convex f, in any dimension dim"),
        (
            Claim(
                "norm(u(3)) = 0",
                variables={"u": "vector(2) sequence"},
                recurrence=["u(0) = 0", "u(t + 1) = u(t)"],
            ),
            "by recurrence, sequences of vectors u of size 2",
        ),
        (Claim("x(1) > 0", recurrence=["x(-1) = x(0)", "x(t + 1) = x(t) - x(t - 1)"]), "real x(0)"),
        (Claim("Sum(1, (i, 1, oo)) > 0", variables={"oo": "integer"}), "(i, 1, oo_var)"),
        (Claim("Sqrt(sqrt) >= 0", variables={"sqrt": "real"}), "sqrt(sqrt_var) >= 0"),
        (Claim("x < 1e5000"), "0" * 5000),
        (Claim(sympy.Symbol("a, b") ** 2 + sympy.Symbol(r"\eta") > 0), r'real "\eta", "a, b"'),
        (Claim((U.T * V + V.T * U)[0, 0] > 0), "vectors U, V of size n"),
        (Claim(sympy.Eq(U.T * V, V.T * U)), "U^T*V = V^T*U"),
    ],
    ids=lambda each: each[:30] if isinstance(each, str) else "",
)
def test_what_a_formula_leaves_out_is_shown(claim, part):
    assert part in lines(claim.statement)


def without_brackets(self, least, term):
    return self.show(term).text


FAULTS = {
    "a bracket is lost": (layout.Printer, "at", without_brackets),
    "a size is hidden": (kinds, "_size", lambda *_: ""),
    "a kind is left out": (
        kinds,
        "_grouped",
        lambda pairs: [k.format(x) for k, x in pairs if x != "c"],
    ),
    "a class is wrong": (kinds, "_class", lambda *_: "1-smooth"),
    "a class is added": (kinds, "_class", lambda *_: "convex and 1-smooth"),
    "an integer is called real": (
        kinds,
        "_kind",
        lambda head, *_: "vectors {} of size n" if head.shape else "real {}",
    ),
    "two names are one": (shown, "new_names", lambda *_: {"c": "b"}),
    "an index captures": (
        renaming,
        "_rebound",
        lambda binder, _: renaming.renamed(binder, {"i": "n"}),
    ),
    "a hypothesis is hidden": (shown, "sayable", lambda x: TRUE if x.op == "gt" else x),
}
SQUARE = Claim(
    "b*(c - 1)^2 + Sum(n^2*i, (i, 1, 2)) + (f(u) - f(u))^2 >= 0",
    "b > 1",
    variables={"u": "vector(n)", "f": "convex"},
)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_statement_that_is_shown_as_another_gets_no_verdict(monkeypatch, fault):
    assert read_back.__wrapped__(SQUARE.statement).problem == ""
    monkeypatch.setattr(*FAULTS[fault])
    outcome = prove(SQUARE)
    assert (outcome.verdict, outcome.proofs) == ("unread", {})
    assert outcome.detail.startswith("the statement is not read back")
    assert "\n" not in outcome.detail


def test_a_value_that_is_shown_like_an_image_gets_no_verdict(monkeypatch):
    claim = Claim("F(x) = 0", variables={"F": "monotone", "x": "vector(1)"})
    monkeypatch.setattr(kinds, "_class", lambda *_: "convex")
    assert read_back(claim.statement).problem


def test_no_command_shows_a_verdict_that_is_not_read_back(cli, monkeypatch, tmp_path):
    path, saved = tmp_path / "a.toml", tmp_path / "a.json"
    path.write_text('[[claim]]\nid = "square"\nclaim = "(c - 1)^2 >= 0"')
    assert cli("check", path, "--certificate", saved).returncode == 0  # It is in the cache now.
    assert cli("ledger", path, "--update").returncode == 0
    read_back.cache_clear()
    monkeypatch.setattr(layout.Printer, "at", without_brackets)
    for command in "check", "explain", "ledger", "recheck":
        done = cli(command, path)
        assert (done.returncode, "unread" in done.stdout) == (1, True), command
    cli("report", path, "--out", tmp_path / "report")
    assert "not read back" in (tmp_path / "report" / "report.md").read_text()
    (claim,) = json.loads(cli("recheck", saved, "--json").stdout)["claims"]
    assert (claim["verdict"], "not read back" in claim["detail"]) == ("rejected", True)


def test_latex_is_said_to_be_read_as_what_was_judged(monkeypatch):
    def outcome():
        found = prove(r"\frac{1}{2} (a - b)^2 \ge 0", r"0 < a \le b")
        return found.verdict, found.read_as, found.origin.given

    assert outcome() == ("proved", "(1/2)*(a - b)^2 >= 0", ("0 < a <= b",))
    monkeypatch.setitem(reading._FORMS, "bracket", "{0}")
    assert outcome() == ("proved", "(a - b)^2/2 >= 0", ("0 < a", "a <= b"))
