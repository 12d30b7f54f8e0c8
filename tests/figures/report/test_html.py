from xml.etree import ElementTree

import pytest

from certiform.figures.html import mathml
from certiform.verify.kernel.building import add, div, number, variable
from certiform.verify.kernel.terms import Term


def shown(term):
    return "".join(ElementTree.fromstring(mathml(term)).itertext())


@pytest.mark.parametrize("name", ["a_b_c", "frac", "größe", "损失", "x̂", "_", "y''z"])
def test_a_name_is_shown_as_typed(name):
    assert shown(Term("lt", variable(name), number(1))) in (
        f"{name}<1",
        "".join(chr(ord(x) - ord("a") + 0x1D44E) if "a" <= x <= "z" else x for x in name) + "<1",
    )


def test_a_deeply_nested_formula_is_still_shown():
    term = variable("x")
    for _ in range(40):
        term = div(number(7), add(number(1), term))
    assert shown(term).count("7") == 40
