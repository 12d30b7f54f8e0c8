"""Terms as plain text."""

from collections.abc import Iterator, Mapping, Sequence

from certiform.verify.kernel.building import mul
from certiform.verify.kernel.names import is_name
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.layout import Binding, Printer, Shown
from certiform.verify.language.layout import rational_text as rational_text
from certiform.verify.language.legible import unambiguous

_SIGNS = {"lt": "<", "le": "<=", "eq": "=", "matrix_eq": "=", "ne": "!=", "ge": ">=", "gt": ">"}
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
        "mean": "E(<0>)",
        "norm": "||<0>||",
        "value": "<0>(<1>)",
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


class _Text(Printer):
    forms, brackets, connective = _FORMS, "({})", " {} "

    def name(self, name: str) -> str:
        return name_text(name)

    def member(self, name: str, indices: str) -> str:
        return f"{name}({indices})"

    def call(self, function: str, arguments: str) -> Shown:
        return Shown(f"{function}({arguments})", Binding.ATOM)

    def product(self, factors: Sequence[Term]) -> Shown:
        return Shown("*".join([self.at(Binding.PRODUCT, x) for x in factors]), Binding.PRODUCT)

    def fraction(self, above: Sequence[Term], below: Sequence[Term]) -> str:
        return f"{self.product(above).text}/{self.at(Binding.POWER, mul(*below))}"


def text(term: Term) -> str:
    """A term on one line. Ledgers store this, so it must never change."""
    return _Text().show(unambiguous(term)).text


def one_line(words: str) -> str:
    """No line break or control character can pose as another line of the output."""
    kept = (c if c.isprintable() or c in "\u200c\u200d" else " " for c in words)
    return " ".join("".join(kept).split())


def name_text(name: str) -> str:
    """In quotes, if it could be taken for a number or a formula."""
    return name if is_name(name) else f'"{name}"'


def kinds_text(statement: Statement, renamed: Mapping[str, str] | None = None) -> str:
    """Such as "for all real x, y, integers n", then whatever else the formulas leave out."""
    formulas = *statement.hypotheses, statement.conclusion, *statement.equations
    heads = {term.symbol: term for formula in formulas for term in formula.subterms()}
    groups: dict[str, list[str]] = {"real": [], "integers": []}
    for name, kind in statement.symbols:
        shown = name_text((renamed or {}).get(name, name))
        groups.setdefault(_kind(heads[name, kind]), []).append(shown)
    listed = ", ".join(f"{kind} {', '.join(names)}" for kind, names in groups.items() if names)
    notes = _unwritten(statement, renamed or {})
    return "; ".join([f"for all {listed}", *notes] if listed else notes)


def _unwritten(statement: Statement, renamed: Mapping[str, str]) -> Iterator[str]:
    """What the meaning depends on, though the printed formulas leave it out."""
    stated = Term("and", *statement.hypotheses, statement.conclusion)
    if any(term.op == "forall" for term in stated.subterms()):
        yield 'the index of each "for all" is an integer'
    terms = Term("and", stated, *statement.equations).subterms()
    if sizes := sorted({text(term.shape[0]) for term in terms if term.op == "unit"}):
        yield f"a unit vector e(j) has {' or '.join(sizes)} entries"
    for each in statement.recurrences:
        if len(each.initial) > 1:
            name = name_text(renamed.get(each.head.value, each.head.value))
            first = each.start + len(each.initial) - 1
            yield f"the step of {name} holds for {text(each.counter)} >= {first}"


def _kind(head: Term) -> str:
    if head.op == "variable":
        return "real" if head.sort == "real" else "integers"
    if head.op == "map":
        return "functions"
    if not head.shape:
        return "sequences"
    return f"{'sequences of ' if head.indices else ''}{' x '.join(map(text, head.shape))} matrices"


def recurrence_text(recurrence: Recurrence) -> list[str]:
    """One line an equation, without the quantifiers."""
    return [text(bare_equation(equation)) for equation in recurrence.equations]


def bare_equation(formula: Term) -> Term:
    while formula.op in ("forall", "implies"):
        formula = formula.args[1]
    return formula
