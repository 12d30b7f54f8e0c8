import pytest

from certiform.verify.errors import InputError
from certiform.verify.experiments.catalogue import EXPERIMENTS
from certiform.verify.experiments.settings import parse_overrides
from certiform.verify.optimizers.adam import Adam
from certiform.verify.optimizers.sgd import SGD
from certiform.verify.optimizers.shampoo import Shampoo


def colored(*texts):
    return EXPERIMENTS["colored-mnist"].settings("paper", parse_overrides(texts))


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("epochs=1e2", "epochs", 100),
        (" batch-size = 1_000 ", "batch_size", 1000),
        ("sgd_step_size=1/8", "sgd_step_size", 0.125),
        ("sgd_step_size=1", "sgd_step_size", 1.0),
        ("shampoo_eps=1e−3", "shampoo_eps", 1e-3),
        ("standardize=True", "standardize", True),
        ("adam_cosine=no", "adam_cosine", False),
        ("coloring=black-digit", "coloring", "black-digit"),
    ],
)
def test_overrides_as_people_type_them(text, name, value):
    result = getattr(colored(text), name)
    assert (result, type(result)) == (value, type(value))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("epochs", "NAME=VALUE"),
        ("epoch=3", "Did you mean epochs"),
        ("zzz=3", "--show-settings lists them"),
        ("epochs=0", "epochs must be a whole number from 1"),
        ("epochs=2.5", "whole number"),
        ("epochs=1e999", "whole number"),
        ("epochs=" + "9" * 10_000, "whole number"),
        ("momentum=1", r"\[0, 1\)"),
        ("momentum=0,9,5", "momentum must be a number"),
        ("sgd_step_size=nan", "sgd_step_size must be"),
        ("sgd_step_size=inf", "sgd_step_size must be"),
        ("sgd_step_size=1/0", "sgd_step_size must be"),
        ("sgd_step_size=-1", "sgd_step_size must be"),
        ("standardize=maybe", "true or false"),
        ("dtype=float16", "one of float32, float64"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_override_gets_a_short_message_that_names_it(text, message):
    with pytest.raises(InputError, match=message) as refusal:
        colored(text)
    assert len(str(refusal.value)) < 500


@pytest.mark.parametrize("experiment", EXPERIMENTS.values(), ids=EXPERIMENTS)
def test_every_setting_of_every_preset_can_be_given_as_text(experiment):
    assert list(experiment.presets) == ["smoke", "quick", "paper"]
    for preset in experiment.presets:
        settings = experiment.settings(preset)
        texts = [f"{name}={value}" for name, value in settings.values().items()]
        assert experiment.settings("paper", parse_overrides(texts)) == settings


@pytest.mark.parametrize("name", ["linear", "regression"])
def test_the_quick_preset_without_images_is_the_papers(name):
    assert EXPERIMENTS[name].settings("quick") == EXPERIMENTS[name].settings("paper")


def test_the_optimisers_are_those_of_appendices_c_and_d():
    def optimizers(name):
        experiment = EXPERIMENTS[name]
        return [experiment.paper.optimizer(rule, 1000) for rule in experiment.optimizers]

    assert optimizers("barcoded-mnist") == [
        SGD(0.005, 0.9),
        Adam(1e-4),
        Shampoo(1e-4, 0.9, 1.0, eps=1e-8, frequency=1, max_dim=8192, grafting="adam"),
    ]
    assert optimizers("colored-mnist") == [
        SGD(0.1, 0.9),
        Adam(0.01, decay_steps=1000),
        Shampoo(0.1, 0.9, 1.0, eps=1e-6, frequency=5, max_dim=8192, grafting="sgd"),
    ]
