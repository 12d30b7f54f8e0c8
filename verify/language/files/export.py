"""A claim as an entry of a claims file, which reads back as the very same terms.

`printing.text` writes 2*x/3 for several terms. Here each has a spelling of its own.
"""

import json
from collections.abc import Iterator, Sequence

from certiform.verify.kernel.building import MINUS_ONE, ONE, conjuncts
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.claims import Claim
from certiform.verify.language.elaborate.functions import is_fraction
from certiform.verify.language.kinds import MAPS
from certiform.verify.language.printing.layout import Binding, Shown, rational_text
from certiform.verify.language.printing.text import Text, bare_equation, one_line


def exported(claim: Claim) -> str:
    statement = claim.statement
    texts = {"id": claim.id, "title": claim.title, "source": str(claim.citation or "")}
    lines = [f"{key} = {_quoted(one_line(value))}" for key, value in texts.items() if value]
    declared = (f"{_key(name)} = {_quoted(kind)}" for name, kind in declarations_of(statement))
    lines.append(f"variables = {{ {', '.join(declared)} }}")
    lines += _list("recurrence", [*map(bare_equation, statement.equations)])
    lines += _list("given", [part for each in statement.hypotheses for part in conjuncts(each)])
    lines.append(f"claim = {_quoted(exact_text(statement.conclusion))}")
    lines.append(f"expect = {_quoted(claim.expect)}")
    if claim.expect == "proved":
        lines.append(f"# To build on the catalogue's proof: uses = [{_quoted(claim.id)}]")
    return "\n".join(["[[claim]]", *lines, ""])


def exact_text(term: Term) -> str:
    return _Exact().show(term).text


def declarations_of(statement: Statement) -> Iterator[tuple[str, str]]:
    """Each name with its kind, those that a recurrence defines included."""
    heads = {**statement.heads, **{each.head.value: each.head for each in statement.recurrences}}
    classes = {each.args[0]: each for each in statement.hypotheses if each.op in MAPS}
    for name, head in heads.items():
        if head.op == "map":
            _, *parameters = classes[head].args
            yield name, _called(classes[head].op, parameters)
        elif head.shape:
            rows, columns = head.shape
            kind = _called("vector", [rows]) if columns == ONE else _called("matrix", head.shape)
            yield name, f"{kind} sequence" if head.indices else kind
        else:
            yield name, "sequence" if head.indices else head.sort


def _called(word: str, arguments: Sequence[Term]) -> str:
    return f"{word}({', '.join(map(exact_text, arguments))})" if arguments else word


def _list(key: str, formulas: Sequence[Term]) -> list[str]:
    entries = [f"    {_quoted(exact_text(each))}," for each in formulas]
    return [f"{key} = [", *entries, "]"] if entries else []


def _quoted(words: str) -> str:
    return json.dumps(words, ensure_ascii=False)


def _key(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _quoted(name)


class _Exact(Text):
    """Undoes the parser, rule by rule."""

    def show(self, term: Term) -> Shown:
        args = term.args
        match term.op:
            case "number":
                binding = Binding.ATOM if term.sort == "integer" else Binding.PRODUCT
                return Shown(rational_text(term.value), Binding.SUM if term.value < 0 else binding)
            case "add" | "matrix_add":
                first, *others = map(self._summand, args)
                signed = (f" - {x[1:]}" if x.startswith("-") else f" + {x}" for x in others)
                return Shown("".join([first, *signed]), Binding.SUM)
            case "mul" | "matrix_mul":
                return self.product(args)
            case "scale":
                number, matrix = args
                numbers = number.args if number.op == "mul" else [number]
                matrices = matrix.args if matrix.op == "matrix_mul" else [matrix]
                return self.product([*numbers, *matrices])
            case "pow" if args[1].op == "number" and args[1].value < 0:
                base, exponent = (self.at(Binding.ATOM, each) for each in args)
                return Shown(f"{base}^{exponent}", Binding.POWER)
            case "norm2":
                return Shown(f"norm({self.listed(*args)})^2", Binding.POWER)
            case "matrix_eq" if args[1].op == "zeros":
                return Shown(f"{self.listed(args[0])} = 0", Binding.RELATION)
            case "unit":
                return self.call("unit", self.listed(*args[::-1]))
            case "zeros" | "moment":
                return self.call(term.op, self.listed(*args))
        return super().show(term)

    def product(self, factors: Sequence[Term]) -> Shown:
        first, *rest = factors
        if first == MINUS_ONE and rest[0].op != "number":
            return Shown(f"-{self.product(rest).text}", Binding.SUM)
        shown = self.listed(first) if first.op == "number" else self.at(Binding.POWER, first)
        for position, factor in enumerate(rest):
            is_divisor = factor.op == "pow" and factor.args[1] == MINUS_ONE
            if is_divisor and (position or not is_fraction(first, factor.args[0])):
                shown += f"/{self.at(Binding.POWER, factor.args[0])}"
            else:
                shown += f"*{self.at(Binding.POWER, factor)}"
        return Shown(shown, Binding.SUM if shown.startswith("-") else Binding.PRODUCT)

    def _summand(self, term: Term) -> str:
        shown = self.show(term).text
        is_whole = term.op not in ("add", "matrix_add") and not shown.startswith(("-1*", "-1/"))
        return shown if is_whole or term.op == "number" else self.brackets.format(shown)
