import json

import pytest
from numpy.testing import assert_allclose

import certiform
from certiform.optimizers import Adam, Muon, Shampoo, Signum

WITNESS = {"priors": "19/20,1/20", "noise_var": "2/5", "step_size": "1/90", "steps": 10}


@pytest.fixture
def simulate(cli):
    def run(*flags, **changes):
        settings = {key: value for key, value in (WITNESS | changes).items() if value is not None}
        options = (f"--{key.replace('_', '-')}={value}" for key, value in settings.items())
        return cli("simulate", *options, *flags)

    return run


def parsed(result):
    assert result.returncode == 0
    return json.loads(result.stdout, parse_constant=pytest.fail)


def test_json_has_every_step_with_the_classes_in_the_order_given(simulate):
    result = parsed(simulate("--json", priors="1,19"))
    assert (result["format"], result["priors"]) == (1, ["1/20", "19/20"])
    assert list(result["runs"]) == ["gd", "specgd"]
    gd, specgd = result["runs"].values()
    assert [len(gd[key]) for key in ("diagonal", "class_loss", "balanced_loss")] == [11] * 3
    assert (gd["class_loss"][0], gd["status"]) == ([0.5, 0.5], "finished")
    assert_allclose(gd["diagonal"][1], [1 / 1800, 19 / 1800])
    assert_allclose(gd["class_loss"][1][0] - specgd["class_loss"][1][0], 37681 / 3600000)
    assert_allclose(gd["balanced_loss"], [sum(row) / 2 for row in gd["class_loss"]])


def test_specgd_stays_on_an_exact_hit(simulate):
    runs = parsed(simulate("--json", steps=40, optimizers="SpecGD"))["runs"]
    assert_allclose([row[1] for row in runs["specgd"]["diagonal"][10:]], 1 / 9)


def test_the_table_is_short_and_shows_the_gap(simulate):
    rows = [line.split() for line in simulate().stdout.splitlines()]
    assert ["1", "0.499467", "0.489", "0.0104669"] in rows
    long = simulate(steps=1234, optimizers="gd,ngd,specgd,signgd").stdout
    assert "1,234" in long and len(long.splitlines()) < 55


def test_every_thins_the_steps(simulate):
    whole, thinned = (parsed(simulate("--json", every=n))["runs"]["gd"] for n in (None, 4))
    assert thinned["steps"] == [0, 4, 8, 10]
    assert thinned["diagonal"] == [whole["diagonal"][step] for step in thinned["steps"]]


def test_a_file_goes_with_either_flag(simulate, tmp_path):
    path = tmp_path / "counts"
    path.write_text("class;count\r\ncat;950\r\ndog;50\r\n", "utf-8-sig")
    expected = parsed(simulate("--json"))
    assert parsed(simulate("--json", priors=path)) == expected
    assert parsed(simulate("--json", priors=None, priors_file=path)) == expected


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("step_size", "steps"), [(3, 2), (3, 5000), ("1e100", 5)])
def test_divergence_is_reported(simulate, step_size, steps):
    runs = parsed(simulate("--json", step_size=step_size, steps=steps))["runs"]
    assert (runs["gd"]["status"], runs["specgd"]["status"]) == ("diverged", "finished")
    text = simulate(step_size=step_size, steps=steps).stdout
    assert "GD diverged" in text and "nan" not in text and "inf" not in text


def test_it_says_which_hypothesis_fails_and_by_how_much(simulate):
    text = simulate(noise_var="1/4", steps=20).stdout
    assert "FAILS  window, lower end: 7p = 0.35 > σ² = 0.25" in text
    assert "holds  window, upper end: σ² = 0.25 ≤ (1 − p)/k = 0.475" in text
    assert "FAILS  the last step: t = 20 > t* = 15" in text
    assert "minority bound does not apply: it needs the window." in text


def test_the_guaranteed_gaps_are_in_the_convention_of_the_losses(simulate):
    result = parsed(simulate("--json", priors="1,1,1", steps=1))
    gd, specgd = (run["balanced_loss"][1] for run in result["runs"].values())
    assert result["guaranteed_gaps"]["steps"] == [0, 1]
    assert_allclose(result["guaranteed_gaps"]["gd"]["balanced"], [0, gd - specgd])


def test_the_options_give_the_runs_of_the_same_objects_in_python(simulate):
    flags = "--json --momentum=1/2 --nesterov --newton-schulz-steps=3 --beta1=0.8 --beta2=0.9"
    size, problem = 1 / 90, WITNESS | {"steps": 40, "mean_norm": "3/2"}
    rules = {
        "muon": Muon(size, 0.5, nesterov=True, newton_schulz_steps=3),
        "signum": Signum(size, 0.5, nesterov=True),
        "shampoo": Shampoo.plain(size, beta2=0.9, eps=0.01),
        "adam": Adam(size, beta1=0.8, beta2=0.9, eps=0.01),
    }
    result = parsed(simulate(*flags.split(), eps=0.01, optimizers=",".join(rules), **problem))
    assert result["optimizers"]["adam"] == {"beta1": 0.8, "beta2": 0.9, "eps": 0.01}
    for name, run in certiform.simulate(**problem, optimizers=rules).items():
        for field in ("diagonal", "class_loss", "balanced_loss"):
            assert result["runs"][name][field] == getattr(run, field).tolist()


def test_the_text_says_which_muon_ran(simulate):
    assert "Muon: momentum 0.9.\n" in simulate(optimizers="muon").stdout


def test_no_theorem_about_unit_means_is_applied_to_others(simulate, tmp_path):
    result = parsed(simulate("--json", mean_norm=2, plot=tmp_path / "losses.png"))
    assert_allclose(result["runs"]["gd"]["diagonal"][1], [19 / 900, 1 / 900])
    assert (result["mean_norm"], result["hypotheses"]) == ("2", {})
    assert result["theorem3"]["minority"] == {"applies_until": 0, "failing": ["unit_means"]}
    assert (result["printed_proposition2"], result["two_cycle"]) == (None, None)
    assert result["guaranteed_gaps"]["theorem3"] == {}
    text = simulate(mean_norm=2).stdout
    assert "assume means of norm 1" in text and "Theorem 3" not in text and "2-cycle" not in text


def test_scaled_means_get_the_bounds_whose_hypotheses_hold(simulate):
    result = parsed(simulate("--json", mean_norm=3, steps=20, optimizers="gd,ngd,specgd"))
    assert result["scaled"]["minority"] == {"applies_until": 15, "failing": []}
    assert result["scaled"]["balanced"] == {"applies_until": 0, "failing": ["short_means"]}
    assert result["scaled"]["hypotheses"]["horizon"]["right"] == "270/17"
    gaps = result["guaranteed_gaps"]
    assert (gaps["steps"], list(gaps["gd"]), gaps["ngd"]) == (list(range(16)), ["minority"], {})
    text = simulate(mean_norm=3).stdout
    assert "minority bound applies up to t = 10 (specgd.scaled.minority)" in text
    assert "balanced bound does not apply: it needs μ ≤ k" in text
    assert "No gap is guaranteed" in simulate(mean_norm=11, step_size="1/100").stdout
    assert parsed(simulate("--json"))["scaled"] is None


def test_plot_leaves_the_json_as_it_is(simulate, tmp_path):
    path = tmp_path / "new" / "losses.PNG"
    assert parsed(simulate("--json", plot=path)) == parsed(simulate("--json"))
    assert path.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"priors": "-0.5,1.5"}, "not positive"),
        ({"priors": None}, "either --priors or --priors-file"),
        ({"priors_file": "counts.csv"}, "either --priors or --priors-file"),
        ({"dim": 1}, "need at least 2"),
        ({"dim": 10**12}, "dimension"),
        ({"step_size": 0}, "step size must be positive"),
        ({"step_size": "1e999999999"}, "--step-size: '1e999999999' is out of range"),
        ({"noise_var": "-1"}, "noise variance"),
        ({"noise_var": "nan"}, "--noise-var: 'nan'"),
        ({"steps": -1}, "number of steps"),
        ({"steps": 10**12}, "number of steps"),
        ({"priors": "1," * 2000, "steps": 10**6}, "Take fewer steps"),
        ({"priors": "1," * 2000, "steps": 10**5}, "--every"),
        ({"optimizers": "gd,lion"}, "Unknown optimiser 'lion'"),
        ({"optimizers": "muon", "momentum": 1}, "Muon's momentum must be at least 0 and below 1"),
        ({"optimizers": "muon", "newton_schulz_steps": 0}, "from 1 to 100"),
        ({"optimizers": "adam", "beta2": 1}, "Adam's beta2"),
        ({"optimizers": "shampoo", "eps": -1}, "Shampoo's eps"),
        ({"momentum": 0.5}, "--momentum is a setting of muon, nmd, signum"),
        ({"mean_norm": 0}, "mean norm must be positive"),
        ({"mean_norm": "1e200"}, "mean norm"),
        ({"optimizers": ""}, "Unknown optimiser"),
        ({"every": 0}, "--every"),
        ({"plot": "losses.jpg"}, "must end with .png, .pdf or .svg"),
        ({"plot": f"{__file__}/losses.png"}, "Cannot write"),
    ],
)
def test_bad_input_gets_one_message(simulate, changes, message):
    result = simulate("--json", **changes)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_json_is_ascii_so_that_no_encoding_of_the_output_can_break_it(simulate):
    done = simulate("--json")
    assert done.stdout.isascii() and "σ²" in parsed(done)["hypotheses"]["window_lower"]["text"]
