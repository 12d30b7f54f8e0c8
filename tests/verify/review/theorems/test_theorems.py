"""A marked theorem, from its LaTeX to its verdict."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from certiform.verify.checking.checker import Checker, claims_in
from certiform.verify.checking.ledger.entries import Entry
from certiform.verify.checking.provers import Settings
from certiform.verify.errors import InputError
from certiform.verify.kernel.kinds import memberships

ROOT = Path(__file__).parents[4]
MARK = "% certiform: check\n"
SGD = (
    (ROOT / "examples/sgd.tex")
    .read_text()
    .replace("\n" + r"\begin{theorem}", MARK + r"\begin{theorem}")
)
MENDED = SGD.replace(r"\frac{L\eta}{2}\sigma^2", r"\frac{L\eta^2}{2}\sigma^2")
SQUARE = r"""\begin{align*}
a^2 + b^2 &= (a - b)^2 + 2ab \\
&\ge 2ab.
\end{align*}"""
BOUND = r"Let $a, b \in \mathbb{R}$. Then \[ a^2 + b^2 \ge 2ab. \]"


def theorem(statement=BOUND, proof=SQUARE, mark=MARK, name="theorem", label="main"):
    body = f"{mark}\\begin{{{name}}}\\label{{{label}}}\n{statement}\n\\end{{{name}}}\n"
    return body + (f"\\begin{{proof}}\n{proof}\n\\end{{proof}}\n" if proof else "")


@pytest.fixture
def claims(tmp_path):
    def read(source):
        (path := tmp_path / "paper.tex").write_text(source)
        return claims_in(path)

    return read


@pytest.fixture
def judged(claims):
    def result(source, cache=False):
        return Checker(Settings(cache=cache, jobs=1)).result(claims(source)[-1])

    return result


def test_sgd_is_proved_from_its_assumptions_and_rechecked(tmp_path):
    (path := tmp_path / "sgd.tex").write_text(MENDED)
    command = [sys.executable, "-m", "certiform", "recheck", path, "--json", "--jobs", "1"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    (claim,) = json.loads(done.stdout)["claims"]
    assert (claim["id"], claim["verdict"]) == ("thm:sgd", "proved")


def test_a_slip_is_the_first_gap_though_the_theorem_is_true(judged):
    result = judged(SGD)
    assert result.verdict == "undecided"
    assert result.detail.startswith("the first gap: line 43 does not follow")


def test_the_ledger_sees_an_assumption_change_and_no_reflowing(claims):
    def entry(source):
        (claim,) = claims(source)
        return Entry.of(claim.statement, "proved", "proved", ())

    first = entry(MENDED)
    assert {"smooth(f, L)", "eta <= 1/L"} <= {*first.hypotheses}
    assert first.definitions[-1] == "x(t + 1) = x(t) - eta*g(t)"
    assert entry(MENDED.replace(", and ", ",\nand\n")) == first
    assert entry(MENDED.replace(r"^2 \le \sigma^2.", r"^2 \le 2\sigma^2.")) != first
    assert entry(MENDED.replace("is $L$-smooth", "is convex and $L$-smooth")) != first


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("benchmarks/theorems/*.tex")), ids=lambda x: x.stem
)
def test_other_wordings_give_a_recurrence_and_a_class(path):
    for claim in claims_in(path):
        assert claim.statement.recurrences
        classes = {each.op for each in memberships(claim.statement)}
        assert classes & {"smooth", "smooth_convex"} or path.stem == "upper_bound"


def test_a_lemma_that_is_cited_serves_the_theorem():
    claims = claims_in(ROOT / "benchmarks/theorems/gradient_descent.tex")
    results = [*Checker(Settings(cache=False, jobs=1)).results(claims)]
    assert [(x.id, x.verdict) for x in results] == [("descent", "proved"), ("main", "proved")]
    assert "line 16" in [step.text for step in results[1].steps]


@pytest.mark.parametrize(
    ("proof", "gap"),
    [
        (SQUARE.replace("+ 2ab", "+ 3ab"), "line 7 does not follow"),
        (SQUARE + "\n" + r"\[ a \approx b \]", "line 10 cannot be read"),
        (SQUARE + "\n" + r"\[ \Gamma(a) \le \Gamma(a) + 1 \]", "line 10 has Gamma(a)"),
        (r"Suppose that \[ a \ge 2b. \]" + SQUARE, "line 6 does not follow"),
        (r"\[ a^2 \ge 0 \] \[ a^2 \ge 1 \]" + SQUARE, "line 6 does not follow"),
        (r"We have \[ a = 2b. \]" + SQUARE, "line 6 does not follow"),
    ],
)
def test_a_true_theorem_with_a_faulty_proof_is_undecided(judged, proof, gap):
    result = judged(theorem(proof=proof))
    assert result.verdict == "undecided"
    assert gap in result.detail


def test_the_cache_does_not_hide_a_new_slip(judged):
    assert judged(theorem(), cache=True).verdict == "proved"
    assert judged(theorem().replace("+ 2ab", "+ 3ab"), cache=True).verdict == "undecided"


@pytest.mark.parametrize(
    "source",
    [
        theorem(BOUND.replace("2ab", "3ab")),
        theorem(BOUND + r" Moreover, \[ a^2 + b^2 \ge 4ab. \]"),
        theorem(BOUND.replace("2ab", "3ab"), r"Suppose that $ab \le 0$. " + SQUARE),
        theorem(BOUND.replace("2ab", "3ab"), r"Note that $ab \le 0$. " + SQUARE),
    ],
)
def test_a_false_theorem_is_refuted_whatever_its_proof_says(judged, source):
    result = judged(source)
    assert result.verdict == "refuted"
    assert result.witness["a"] * result.witness["b"] > 0


@pytest.mark.parametrize("proof", ["", r"Clearly \[ a^2 + b^2 \ge 3ab. \]"])
def test_a_cited_lemma_must_be_proved_too(judged, proof):
    lemma = theorem(BOUND.replace("2ab", "3ab"), proof, "", "lemma", "three")
    result = judged(lemma + theorem(proof=r"By Lemma~\ref{three}," + SQUARE))
    assert result.verdict == "undecided"
    assert f"line {5 if proof else 2} " in result.detail


def test_a_hypothesis_that_is_left_out_is_named_and_stops_a_refutation(judged):
    statement = r"Let $a \in \mathbb{R}$, and suppose that $\Gamma(a) \ge 5$. Then \[ a^2 \ge 1. \]"
    result = judged(theorem(statement, ""))
    assert result.verdict == "undecided"
    assert "not used: the hypothesis on line 3 has Gamma(a)" in result.detail


def test_a_denominator_is_not_granted_and_refutes_nothing(judged):
    result = judged(theorem(r"Let $a \in \mathbb{R}$. Then \[ \frac{a^2}{a} = a. \]", ""))
    assert result.verdict == "undecided"
    assert "a != 0" in result.detail


def test_hypotheses_that_contradict_each_other_prove_nothing(judged):
    result = judged(theorem(r"Let $a > 1$ and $a < 0$. Then \[ a^2 \ge 7. \]", ""))
    assert result.verdict == "vacuous"


@pytest.mark.parametrize("end", [r"Also, \[ a^2 = O(b). \]", "Moreover, the bound is tight."])
def test_a_conclusion_that_is_not_read_is_a_gap(judged, end):
    result = judged(theorem(f"{BOUND} {end}"))
    assert (result.verdict, result.read_as) == ("undecided", None)
    assert "line 3" in result.detail
    assert "0 = 1" not in result.explain()


def test_the_keys_of_its_comment(judged):
    keys = "id = 'own'", "expect = 'refuted'", "given = ['a b <= 0']", "steps = ['a*b <= 1']"
    mark = "".join(f"% certiform: {each}\n" for each in keys).replace("a b", "a*b")
    result = judged(theorem(BOUND.replace("2ab", "3ab"), mark=mark))
    assert (result.id, result.verdict, result.as_expected) == ("own", "proved", False)
    assert "a*b <= 0" in result.origin.given


def test_an_unlabelled_theorem_comes_before_its_marked_display(claims):
    source = theorem(proof=MARK + SQUARE).replace(r"\label{main}", "")
    assert [each.id for each in claims(source)] == ["paper.tex:2", "paper.tex:7.1", "paper.tex:7.2"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (theorem(name="assumption", proof=""), "above a display or a theorem"),
        (theorem(mark="% certiform: given = ['a <']\n"), "paper.tex:1"),
        (theorem(mark="% certiform: recurrence = ['y(0) = 1']\n"), "no place above a theorem"),
        (theorem() + theorem(), "repeated"),
    ],
)
def test_a_mistake_in_a_comment(claims, source, message):
    with pytest.raises(InputError, match=message):
        claims(source)


def test_marked_displays_load_nothing_of_the_review():
    program = (
        "import sys, pathlib; from certiform.verify.checking.checker import claims_in;"
        "claims_in(pathlib.Path(sys.argv[1])); sys.exit('certiform.verify.review' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, ROOT / "examples/draft.tex"], check=True)


def test_a_lemma_that_is_only_cited_in_words_must_be_proved_too(judged):
    lemma = theorem(BOUND.replace("2ab", "3ab"), "", "", "lemma", "three")
    result = judged(lemma + theorem(proof=r"This is a case of Lemma~\ref{three}."))
    assert result.verdict == "undecided"
    assert "line 2 " in result.detail


@pytest.mark.parametrize(
    "text",
    [
        r"Let $y_0 = 1$ and $y_{k+1} = 2y_k$. Define \[ y_k := 1. \]",
        r"Let $y_0 = 1$ and $y_{k+1} = 2y_k$. Recall that \[ y_k \le 1. \]",
        r"Let $y_0 = 1$ and $y_{k+1} = 2y_k$. Note that $y_k \le 1$.",
    ],
)
def test_what_the_text_only_asserts_is_no_hypothesis(claims, text):
    (claim,) = claims(text + "\n" + theorem(r"For all $k \ge 0$, \[ y_k \le 1. \]", ""))
    assert claim.statement.recurrences
    assert not any(("y", "function") in each.free for each in claim.statement.hypotheses)


@pytest.mark.parametrize(
    "source",
    [
        "Let $p$ be as usual. " + theorem(r"We have \[ p q \le 1. \]", ""),
        r"\begin{assumption}\label{sign} $ab \le 0$. \end{assumption}"
        + r"\section{Others}"
        + theorem(r"If Assumption~\ref{sign} holds, then $ab \le 1$.", "", "", "lemma", "one")
        + theorem(BOUND.replace("2ab", "3ab"), ""),
    ],
)
def test_no_refutation_where_the_paper_may_suppose_more(judged, source):
    assert judged(source).verdict != "refuted"


def test_capitals_of_no_kind_are_not_taken_to_commute(judged):
    result = judged(theorem(r"We have \[ AB = BA. \]", ""))
    assert (result.verdict, "A and B" in result.detail) == ("undecided", True)
