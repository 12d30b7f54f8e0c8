"""Each command, flag and JSON key."""

from pathlib import Path

import pytest
from pytest import approx

VERDICT = "id verdict expected witness seconds detail repair timed_out warnings"
SIMULATE = "simulate --noise-var 2/5 --step-size 1/90 --steps 2"
SMALL = """
[[claim]]
id = "square"
claim = "x^2 >= 0"

[[claim]]
id = "strict"
claim = "x^2 > 0"
"""


def has(table, keys):
    return set(keys.split()) <= table.keys()


def test_certify_and_explain(certiform):
    found = certiform("certify specgd.lemma1 specgd.prop2.printed --certificate c.json --json")
    claims = {claim["id"]: claim for claim in found["claims"]}
    assert has(found, "format") and all(has(claim, VERDICT) for claim in claims.values())
    printed = claims["specgd.prop2.printed"]
    assert (printed["witness"]["eta"], printed["repair"]) == ("1/5", "specgd.prop2")
    assert claims["specgd.lemma1"]["verdict"] == "proved" and Path("c.json").is_file()
    assert "proved" in certiform("explain specgd.lemma1").split()
    certiform("certify no-such-claim", status=2)


def test_prove(certiform):
    flags = "--given n>=1 --given e>0 --integer n,k --real e --step n*e>0 --timeout 30"
    [claim] = certiform(f"prove n*e+k^2>0 {flags} --certificate c.json --json")["claims"]
    assert has(claim, VERDICT) and claim["verdict"] == "proved" and Path("c.json").is_file()
    assert "witness: x = 0" in certiform("prove", "exp(x) > 1 + x", status=1)
    certiform("prove", "x^2 + 1 >= 2x", status=2)


def test_the_commands_on_a_file(certiform):
    Path("my.claims.toml").write_text(SMALL)
    found = certiform("check my.claims.toml --timeout 30 --certificate c.json --json", status=1)
    assert [claim["verdict"] for claim in found["claims"]] == ["proved", "refuted"]
    assert Path("c.json").is_file()
    for words in "my.claims.toml square", "square --file my.claims.toml --timeout 30":
        assert "proved" in certiform(f"explain {words}").split()
    both = certiform("explain my.claims.toml", status=1)
    assert "square" in both and "strict" in both and "refuted" in both
    found = certiform("recheck my.claims.toml --timeout 30 --json", status=1)
    assert (
        has(found, "goals confirmed disagreements rejected points untested") and found["problems"]
    )
    assert has(found["claims"][0], "id verdict goals confirmed disagreements detail")
    certiform("report my.claims.toml --out report --timeout 30", status=1)
    assert all(
        "strict" in Path("report", name).read_text() for name in ("report.html", "report.md")
    )


def test_kinds_recurrences_and_latex(certiform):
    certiform("prove norm(x+y)<=norm(x)+norm(y) --var x,y:vector --no-cache")
    certiform(
        "prove x(n)>0 --recurrence x(0)=1 --recurrence x(n+1)=x(n)/2 --given n>=0 --integer n"
    )
    certiform("prove", r"\sum_{t=1}^T \frac1t \le 1 + \log T", "--given", r"T \ge 1")


def test_the_commands_on_a_paper(certiform):
    first, *_, last = certiform("check marked.tex --jobs 1 --json", status=1)["claims"]
    assert has(first, f"{VERDICT} file line read_as given symbols")
    assert (first["id"], first["line"], last["verdict"]) == ("eq:decay.1", 7, "unread")
    assert "eq:decay.2" in certiform("explain marked.tex eq:decay")
    display, *_ = certiform("scan marked.tex --json")["displays"]
    assert has(display, "file line label read read_as reason comment warnings links")


def test_export(certiform):
    Path("toy.toml").write_text(certiform("export direction.toy.gd"), "utf-8")
    assert certiform("check toy.toml --json")["claims"][0]["id"] == "direction.toy.gd"


def test_ledger(certiform):
    file = Path("my.claims.toml")
    file.write_text(SMALL)
    certiform("ledger my.claims.toml --update --timeout 30")
    assert Path("my.claims.ledger.json").is_file()
    file.write_text(SMALL.replace(">= 0", ">= -1"))
    found = certiform("ledger my.claims.toml --json", status=1)
    [change] = found["changes"]
    assert found["timed_out"] == []
    assert has(change, "change old new downstream") and change["claim"] == "square"


def test_mutate(certiform):
    [mutant] = certiform("mutate specgd.gd-closed-form --sample 1 --seed 1 --json")["mutants"]
    assert has(
        mutant, "claim change outcome kind caught_by proof counterexample closed_form detail"
    )


def test_simulate(certiform):
    flags = "--priors 19/20,1/20 --dim 3 --optimizers gd,ngd,specgd,signgd --every 1 --json"
    found = certiform(f"{SIMULATE} {flags}")
    problem = [found[key] for key in ("priors", "noise_var", "step_size", "dim")]
    assert problem == [["19/20", "1/20"], "2/5", "1/90", 3]
    assert has(found["runs"], "gd ngd specgd signgd")
    run = found["runs"]["specgd"]
    assert (run["steps"], run["status"]) == ([0, 1, 2], "finished")
    numbers = run["diagonal"][1][1], run["class_loss"][1][1], run["balanced_loss"][1]
    assert numbers == approx((1 / 90, 0.489, 0.489))
    assert has(found["hypotheses"], "window_lower window_upper step_levels step_majority horizon")
    assert all(has(each, "holds left right text") for each in found["hypotheses"].values())
    assert found["theorem3"]["minority"]["applies_until"] == 2
    assert found["theorem3"]["balanced"]["failing"] == ["step_majority"]
    gaps = found["guaranteed_gaps"]
    assert has(gaps, "steps") and has(gaps["theorem3"], "minority")
    assert has(gaps["gd"], "minority balanced") and has(gaps["ngd"], "minority balanced")
    printed = found["printed_proposition2"]
    assert (printed["exact"], printed["first_wrong_step"], printed["class"]) == (True, 64, 0)
    assert found["two_cycle"]["stable"] and found["two_cycle"]["unstable_classes"] == []


@pytest.mark.parametrize(
    "priors",
    [
        "--priors 0.95,0.05",
        "--priors 95%,5%",
        "--priors 950,50",
        "--priors 0,95;0,05",
        "--priors counts.csv",
        "--priors-file counts.csv",
    ],
)
def test_priors(certiform, priors):
    Path("counts.csv").write_text("class,count\ncat,950\ndog,50\n")
    assert certiform(f"{SIMULATE} {priors} --json")["priors"] == ["19/20", "1/20"]


def test_the_rules_with_a_history(certiform):
    rules = "--optimizers muon,nmd,signum,shampoo,adam --momentum 0.5 --nesterov"
    flags = "--newton-schulz-steps 5 --beta1 0.8 --beta2 0.9 --eps 1e-6 --mean-norm 2"
    found = certiform(f"{SIMULATE} --priors 19,1 {rules} {flags} --json")
    assert has(found["runs"], "muon nmd signum shampoo adam") and found["mean_norm"] == "2"
    assert has(found["scaled"], "hypotheses minority balanced")


def test_plot(certiform):
    certiform(f"{SIMULATE} --priors 950,50 --plot losses.svg")
    assert "<svg" in Path("losses.svg").read_text()


def test_data(certiform, images):
    found = certiform("data mnist --json --data-dir", str(images))
    assert [found[key] for key in ("train", "test", "verified")] == [40, 20, False]
    assert found["location"] == str(images)


def test_experiment(certiform, images):
    command = "experiment linear --preset smoke --set steps=4 --seeds 2 --optimizers ngd --json"
    found = certiform(f"{command} --out results --overwrite --jobs 1 --checkpoint-every 5")
    assert has(found, "format experiment preset settings data")
    assert {"linear.json", "linear.png", "linear.pdf"} <= {Path(x).name for x in found["files"]}
    assert [(run["seed"], run["steps"]) for run in found["runs"]] == [(0, 4), (1, 4)]
    for run in found["runs"]:
        assert has(run, "optimizer status seconds")
        assert has(run["metrics"], "step train_loss balanced_accuracy worst_class_accuracy")
        assert has(run["metrics"], "frobenius_margin spectral_margin max_margin")
    command = "experiment colored-mnist --preset smoke --optimizers sgd --dry-run --json"
    found = certiform(f"{command} --data-dir", str(images))
    assert has(found, "estimate") and has(found["data"], "name train test sha256")


@pytest.mark.parametrize(("command", "flag"), [("figures", "--out"), ("experiment", "--scheduler")])
def test_the_flags_that_are_slow_to_run(certiform, command, flag):
    assert flag in certiform(command, "--help").split()
