"""Terms as text that leaves nothing to the context, and is read as the very same term.

`text` writes 2*x/3 for several terms, and 0 for a zero of any shape. Here each is spelt apart.
"""

from collections.abc import Sequence

from certiform.verify.kernel.building import MINUS_ONE, ONE
from certiform.verify.kernel.operators import EXTREMA
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.layout import Binding, Piece, rational_text
from certiform.verify.language.printing.text import Text

_SINGLE = ONE, ONE


def exact_text(term: Term) -> str:
    return Exact().show(term).text


class Exact(Text):
    """Undoes the parser, rule by rule."""

    def show(self, term: Term) -> Piece:
        args = term.args
        match term.op:
            case "number":
                binding = Binding.ATOM if term.sort == "integer" else Binding.PRODUCT
                return Piece(rational_text(term.value), Binding.SUM if term.value < 0 else binding)
            case "add" | "matrix_add":
                first, *others = map(self._summand, args)
                signed = (f" - {x[1:]}" if x.startswith("-") else f" + {x}" for x in others)
                return Piece("".join([first, *signed]), Binding.SUM)
            case "trace":
                return self.call("tr", self._argument(args[0]))
            case "matrix_mul" if term.shape == _SINGLE:  # Alone, it would be read as a number.
                return self.product([*args, Term("identity", ONE)])
            case "matrix_mul" if _has_single(term):  # Two columns, side by side, would be refused.
                return self.product([Term("trace", x) if x.shape == _SINGLE else x for x in args])
            case "mul" | "matrix_mul":
                return self.product(args)
            case "scale":
                number, matrix = args
                numbers = number.args if number.op == "mul" else [number]
                is_run = matrix.op == "matrix_mul" and not _has_single(matrix)
                return self.product([*numbers, *(matrix.args if is_run else [matrix])])
            case "pow" if args[1].op == "number" and args[1].value < 0:
                base, exponent = (self.at(Binding.ATOM, each) for each in args)
                return Piece(f"{base}^{exponent}", Binding.POWER)
            case "pow" if self.form(term)[0] == "norm":
                return self.call("norm", self._argument(args[0].args[0]))
            case "norm2":
                return Piece(f"norm({self._argument(args[0])})^2", Binding.POWER)
            case "matrix_eq" if args[1].op == "zeros":
                return Piece(f"{self.listed(args[0])} = 0", Binding.RELATION)
            case "unit":
                return self.call("unit", self.listed(*args[::-1]))
            case "zeros" | "moment":
                return self.call(term.op, self.listed(*args))
        return super().show(term)

    def form(self, term: Term) -> tuple[str, tuple[Term, ...]]:
        """A range needs whole bounds that are free of its index."""
        form, parts = super().form(term)
        if term.op in EXTREMA:  # inf(f) does not say what f takes.
            return term.op, term.args
        if term.op == "forall" and parts != term.args:
            bounds = parts[1:3] if form == "for_range" else parts[0].args[1:]
            if any(each.sort != "integer" or term.args[0].free <= each.free for each in bounds):
                return "forall", term.args
        return form, parts

    def product(self, factors: Sequence[Term]) -> Piece:
        first, *rest = factors
        if first == MINUS_ONE and rest[0].op != "number":
            return Piece(f"-{self.product(rest).text}", Binding.SUM)
        shown = self.listed(first) if first.op == "number" else self.at(Binding.POWER, first)
        for position, factor in enumerate(rest):
            is_divisor = factor.op == "pow" and factor.args[1] == MINUS_ONE
            if is_divisor and (position or not _is_whole(first) or not _is_whole(factor.args[0])):
                shown += f"/{self.at(Binding.POWER, factor.args[0])}"
            else:
                shown += f"*{self.at(Binding.POWER, factor)}"
        return Piece(shown, Binding.SUM if shown.startswith("-") else Binding.PRODUCT)

    def _argument(self, matrix: Term) -> str:
        """Where a 1 × 1 product is read as a matrix."""
        is_run = matrix.op == "matrix_mul" and matrix.shape == _SINGLE
        return (self.product(matrix.args) if is_run else self.show(matrix)).text

    def _summand(self, term: Term) -> str:
        shown = self.show(term).text
        is_whole = term.op not in ("add", "matrix_add") and not shown.startswith(("-1*", "-1/"))
        return shown if is_whole or term.op == "number" else self.brackets.format(shown)


def _has_single(product: Term) -> bool:
    return any(each.shape == _SINGLE for each in (product, *product.args))


def _is_whole(term: Term) -> bool:
    """Two such, with a slash between them, are read as one number."""
    return term.op == "number" and term.sort == "integer"
