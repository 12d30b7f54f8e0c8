import pytest
import sympy

from certiform.theory.notation import Held, Norm2
from certiform.verify.errors import InputError
from certiform.verify.kernel.building import ONE, ZERO, eq, for_each, ge, variable
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.printing.kinds import kinds_text
from certiform.verify.language.printing.points import point_text
from certiform.verify.language.printing.renaming import new_names
from certiform.verify.language.printing.text import text
from certiform.verify.language.sympy.exact import from_sympy
from certiform.verify.language.sympy.typed import formula_of

i, n = variable("i", "integer"), variable("n", "integer")
x, y = sympy.symbols("x y", real=True)
A = sympy.MatrixSymbol("A", 2, 2)


def test_the_kinds_give_the_size_of_a_unit_vector_and_the_sort_of_an_index():
    claim = for_each(i, ONE, n, eq(Term("norm2", Term("unit", n, i)), ONE))
    assert kinds_text(Statement("test", (), claim)) == (
        'for all integers n; the index of each "for all" is an integer; '
        "a unit vector e(j) has n entries"
    )


def test_the_kinds_say_where_a_step_starts_after_several_first_values():
    s = Term("function", n, value="s")
    statement = Statement("test", (ge(n),), ge(s), (Recurrence(s, (ZERO, ONE), s, start=1),))
    assert kinds_text(statement) == "for all integers n; the step of s holds for n >= 2"


@pytest.mark.parametrize("name", ["sgn", "ceiling", "ln"])
def test_a_sequence_is_not_shown_under_any_spelling_of_a_function(name):
    assert new_names([ge(Term("function", n, value=name))]) == {name: f"{name}_seq"}


def test_an_empty_list_in_a_point_is_shown():
    assert point_text({"p": [], "M": [[]]}) == "p = [], M = [[]]"


def test_a_formula_is_the_same_term_whoever_wrote_it():
    formula = 1 - x * y + sympy.Max(y, x, 2) + x >= 0
    assert formula_of(formula) is from_sympy(formula)
    assert text(formula_of(formula)) == "x + max(2, x, y) + 1 - x*y >= 0"


def test_a_number_too_long_for_python_to_print_is_read():
    assert text(formula_of(x + sympy.Integer(10) ** 5000 >= 0)) == f"x + 1{'0' * 5000} >= 0"


@pytest.mark.parametrize("number", [sympy.Determinant(A), Norm2(A), Held(x), sympy.oo])
def test_a_user_may_give_only_what_the_language_has(number):
    with pytest.raises(InputError, match="is not supported"):
        formula_of(sympy.Le(number, x, evaluate=False))


@pytest.mark.parametrize("number", [sympy.Float(0.5), sympy.Dummy("x"), sympy.erf(x)])
def test_the_catalogue_takes_only_exact_numbers_and_plain_symbols(number):
    with pytest.raises(MalformedError, match="is not supported"):
        from_sympy(number)
