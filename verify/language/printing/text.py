"""Terms as plain text."""

from collections.abc import Sequence

from certiform.verify.kernel.building import mul
from certiform.verify.kernel.names import is_name
from certiform.verify.kernel.operators import EXTREMA
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.layout import Binding, Piece, Printer
from certiform.verify.language.printing.layout import rational_text as rational_text
from certiform.verify.language.printing.renaming import unambiguous

_SIGNS = {"lt": "<", "le": "<=", "eq": "=", "matrix_eq": "=", "ne": "!=", "ge": ">=", "gt": ">"}
_STATISTICS = {"mean": "E", "probability": "P", "variance": "Var"}
_FORMS = {
    Binding.QUANTIFIED: {
        "implies": "if <0 or> then <1>",
        "forall": "for all <0>: <1>",
        "for_range": "for all <0> = <1>..<2>: <3>",
    },
    Binding.RELATION: {
        "not": "not <0 atom>",
        "inside": "<1> in <0>",
        **{op: f"<0> {x} <1>" for op, x in _SIGNS.items()},
    },
    Binding.POWER: {
        "pow": "<0 atom>^<1 atom>",
        "bracketed_power": "<0 atom>^(<1>)",
        "transpose": "<0 atom>^T",
        "norm2": "||<0>||^2",
    },
    Binding.ATOM: {
        "true": "true",
        "false": "false",
        "pi": "pi",
        "sqrt": "sqrt(<0>)",
        "sum": "Sum(<3>, (<0>, <1>, <2>))",
        "series": "Sum(<2>, (<0>, <1>, oo))",
        "product": "Product(<3>, (<0>, <1>, <2>))",
        "range_min": "min(<3>, (<0>, <1>, <2>))",
        "range_max": "max(<3>, (<0>, <1>, <2>))",
        **{form: f"{word}(<0>)" for form, word in _STATISTICS.items()},
        **{f"{form}_at": f"{word}_<1>(<0>)" for form, word in _STATISTICS.items()},
        **{f"{form}_given": f"{word}_{{<1>}}(<0>)" for form, word in _STATISTICS.items()},
        "norm": "||<0>||",
        "value": "<0>(<1>)",
        "family": "<0>[<1>]",
        **{op: f"{op}(<1>, <0>)" for op in EXTREMA},
        **{f"{op}_of": f"{op}(<0>)" for op in EXTREMA},
        "entry": "<0 atom>[<1>, <2>]",
        "vector_entry": "<0 atom>[<1>]",
        "ite": "(<1> if <0> else <2>)",
        "derivative": "d/d<0>[<2>]",
        "derivative_at": "d/d<0>[<2> at <0> = <1>]",
        "moment": "E[<0 product>*<1 atom>^T]",
        "zeros": "0",
        "identity": "I(<0>)",
        "unit": "e(<1>)",
        "diag": "diag[<0>: <1> x <2>](<3>)",
        "square_diag": "diag[<0>: <1>](<3>)",
    },
}


class Text(Printer):
    forms, brackets, connective = _FORMS, "({})", " {} "

    def name(self, name: str) -> str:
        return name_text(name)

    def words(self, words: str) -> str:
        return "".join(c if c.isprintable() else " " for c in words)

    def member(self, name: str, indices: str) -> str:
        return f"{name}({indices})"

    def call(self, function: str, arguments: str) -> Piece:
        return Piece(f"{function}({arguments})", Binding.ATOM)

    def product(self, factors: Sequence[Term]) -> Piece:
        return Piece("*".join([self.at(Binding.PRODUCT, x) for x in factors]), Binding.PRODUCT)

    def fraction(self, above: Sequence[Term], below: Sequence[Term]) -> str:
        return f"{self.product(above).text}/{self.at(Binding.POWER, mul(*below))}"


def text(term: Term) -> str:
    """A term on one line. Ledgers store this, so it must never change."""
    return Text().show(unambiguous(term)).text


def one_line(words: str) -> str:
    """No line break or control character can pose as another line of the output."""
    kept = (c if c.isprintable() or c in "\u200c\u200d" else " " for c in words)
    return " ".join("".join(kept).split())


def name_text(name: str) -> str:
    """In quotes, if it could be taken for a number or a formula."""
    return name if is_name(name) else f'"{name}"'


def recurrence_text(recurrence: Recurrence) -> list[str]:
    """One line an equation, without the quantifiers."""
    return [text(bare_equation(equation)) for equation in recurrence.equations]


def bare_equation(formula: Term) -> Term:
    while formula.op in ("forall", "implies", "almost_surely"):
        formula = formula.args[1]
    return formula
