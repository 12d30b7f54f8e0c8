"""Terms as LaTeX, in the subset that amsmath, MathJax and KaTeX share."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from certiform.verify.kernel.building import FALSE, TRUE, ZERO, number, range_of
from certiform.verify.kernel.names import is_name
from certiform.verify.kernel.terms import Term
from certiform.verify.language.encoding import is_negated
from certiform.verify.language.legible import unambiguous
from certiform.verify.language.printing import as_fraction, rational_text, without_minus

_QUANTIFIED, _OR, _AND, _RELATION, _SUM, _OPERATOR, _PRODUCT, _POWER, _ATOM = range(9)
_Shown = tuple[str, int]
"""LaTeX, and how tightly it binds."""

_SIGNS = {
    "lt": "<",
    "le": r"\le",
    "eq": "=",
    "matrix_eq": "=",
    "ne": r"\ne",
    "ge": r"\ge",
    "gt": ">",
}
_FENCES = {"abs": ("|", "|"), "floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil")}
_FUNCTIONS = {
    **{name: f"\\{name}" for name in ("exp", "log", "min", "max")},
    **dict.fromkeys(("sign", "entry_sign"), r"\mathrm{sign}"),
    "trace": r"\mathrm{tr}",
}
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_GREEK = {
    spelling: f"\\{name}"
    for name, letter in zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", strict=True)
    for spelling in (name, letter)
}
_LOWERED_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


def latex(term: Term) -> str:
    """A term, for math mode. It holds no dollar sign, and no command that a name spelt out."""
    return _Printer(term).show(unambiguous(term))[0]


def name_latex(name: str) -> str:
    """Such as `\\Sigma_{\\mathrm{xy}}` for Sigma_xy."""
    stem = name.rstrip("'")
    primes = "'" * (len(name) - len(stem))
    parts = re.fullmatch(r"([^_]+)_([^_]+)|([^_]+?)([₀-₉]+)", stem)
    if parts is None:
        return _word(stem, "mathit") + primes if stem else _word(name, "mathit")
    base, lowered = filter(None, parts.groups())
    subscript = _word(lowered.translate(_LOWERED_DIGITS), "mathrm")
    return f"{_word(base, 'mathit')}{primes}_{{{subscript}}}"


def _word(word: str, font: str) -> str:
    if word in _GREEK:
        return _GREEK[word]
    if re.fullmatch("[A-Za-z]" if font == "mathit" else "[A-Za-z]|[0-9]+", word):
        return word
    return _spelt(word, font if word.isascii() and word.replace("_", "").isalnum() else "text")


def _spelt(word: str, font: str) -> str:
    pieces = re.findall("_|[^_]+", "".join(map(_character, word)))
    return "{" + "".join(r"\_" if x == "_" else f"\\{font}{{{x}}}" for x in pieces) + "}"


def _character(character: str) -> str:
    """What could be markup is shown by its code point."""
    if character.isalnum() or character in "_'" or unicodedata.combining(character):
        return character
    return f"(U+{ord(character):04X})"


def _fenced(inside: str, left: str = "(", right: str = ")") -> str:
    return rf"\left{left} {inside} \right{right}"


class _Printer:
    def __init__(self, whole: Term) -> None:
        self._names = Counter(map(name_latex, {name for name, _ in whole.free}))

    def _name(self, name: str) -> str:
        """Names that would look alike, such as eta and η, are shown as they are spelt."""
        shown = name_latex(name)
        if not is_name(name):
            return rf"\text{{“}}{shown}\text{{”}}"
        return shown if self._names[shown] < 2 else _spelt(name, "text")

    def show(self, term: Term) -> _Shown:
        if term.sort == "boolean":
            return self._formula(term)
        if is_negated(term):
            return f"-{self._at(_OPERATOR, without_minus(term))}", _SUM
        return self._matrix(term) if term.shape and term.op != "matrix_add" else self._number(term)

    def _at(self, level: int, term: Term) -> str:
        shown, binding = self.show(term)
        return shown if binding >= level else _fenced(shown)

    def _list(self, *terms: Term) -> str:
        return ", ".join(self.show(term)[0] for term in terms)

    def _number(self, term: Term) -> _Shown:
        args = term.args
        match term.op:
            case "number" if term.sort == "integer":
                return rational_text(term.value), _ATOM
            case "variable":
                return self._name(term.value[0]), _ATOM
            case "function":
                return self._member(term)
            case "add" | "matrix_add":
                rest = (
                    f" - {self._at(_OPERATOR, without_minus(arg))}"
                    if is_negated(arg)
                    else f" + {self._at(_SUM, arg)}"
                    for arg in args[1:]
                )
                return self._at(_SUM, args[0]) + "".join(rest), _SUM
            case "number" | "mul" | "pow" if term.op == "mul" or as_fraction(term)[1]:
                above, below = as_fraction(term)
                if not below:
                    return self._product(above)
                return rf"\frac{{{self._product(above)[0]}}}{{{self._product(below)[0]}}}", _PRODUCT
            case "pow" if args[1] == number(Fraction(1, 2)):
                return rf"\sqrt{{{self._list(args[0])}}}", _POWER
            case "pow":
                return f"{self._at(_ATOM, args[0])}^{{{self._exponent(args[1])}}}", _POWER
            case "mod":
                return _fenced(r" \bmod ".join(self._at(_POWER, arg) for arg in args)), _ATOM
            case "sum":
                index, first, last = map(self._list, args[:3])
                summand = self._at(_OPERATOR, args[3])
                return rf"\sum_{{{index} = {first}}}^{{{last}}} {summand}", _OPERATOR
            case "ite":
                return self._cases(term), _OPERATOR
            case "derivative":
                return self._derivative(*args), _OPERATOR
            case "norm2":
                return _fenced(self._list(args[0]), r"\|", r"\|") + "^{2}", _POWER
            case "abs" | "floor" | "ceil":
                return _fenced(self._list(args[0]), *_FENCES[term.op]), _ATOM
        return _FUNCTIONS[term.op] + _fenced(self._list(*args)), _POWER

    def _matrix(self, term: Term) -> _Shown:
        args = term.args
        match term.op:
            case "matrix":
                return self._member(term)
            case "scale" | "matrix_mul":
                return self._product(args)
            case "transpose":
                return rf"{self._at(_ATOM, args[0])}^{{\top}}", _POWER
            case "identity":
                return rf"\mathbf{{I}}_{{{self._list(args[0])}}}", _ATOM
            case "zeros":
                return r"\mathbf{0}", _ATOM
            case "unit":
                return rf"\mathbf{{e}}_{{{self._list(args[1])}}}", _ATOM
            case "moment":
                product = self._product([args[0], Term("transpose", args[1])], _PRODUCT)[0]
                return r"\mathbb{E}" + _fenced(product, "[", "]"), _POWER
            case "diag":
                size = r" \times ".join(self._at(_PRODUCT, x) for x in dict.fromkeys(args[1:3]))
                head = rf"\mathrm{{diag}}_{{{self._list(args[0])} : {size}}}"
                return head + _fenced(self._list(args[3])), _POWER
            case "svd_power" if args[1] == ZERO:
                return r"\mathrm{polar}" + _fenced(self._list(args[0])), _POWER
            case "svd_power":
                return f"{self._at(_ATOM, args[0])}^{{[{self._exponent(args[1])}]}}", _POWER
        return _FUNCTIONS[term.op] + _fenced(self._list(*args)), _POWER

    def _member(self, term: Term) -> _Shown:
        """Indices are subscripts, unless the name has one or the result is another's name."""
        name = self._name(term.value)
        if not term.indices:
            return name, _ATOM
        indices = self._list(*term.indices)
        if "_" in name or f"{name}_{{{indices}}}" in self._names:
            return name + _fenced(indices), _ATOM
        return f"{name}_{{{indices}}}", _ATOM

    def _product(self, factors: Sequence[Term], last: int = _OPERATOR) -> _Shown:
        """Only the last factor may be an operator, which takes in all that follows it."""
        if len(factors) == 1:
            return self.show(factors[0])
        parts = [self.show(factor) for factor in factors]
        shown, level = "", _PRODUCT
        for position, (part, binding) in enumerate(parts, 1):
            if binding < (last if position == len(parts) else _PRODUCT):
                part, binding = _fenced(part), _ATOM
            gap = r" \cdot " if re.match(r"\d|\\frac", part) else r" \, "
            shown, level = shown + gap + part if shown else part, min(level, binding)
        return shown, level

    def _exponent(self, term: Term) -> str:
        return rational_text(term.value) if term.op == "number" else self._list(term)

    def _cases(self, term: Term) -> str:
        rows = []
        while term.op == "ite":
            condition, value, term = term.args
            rows.append(rf"{self._list(value)} & \text{{if }} {self._at(_OR, condition)}")
        rows.append(rf"{self._list(term)} & \text{{otherwise}}")
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"

    def _derivative(self, variable: Term, point: Term, expression: Term) -> str:
        name = self._list(variable)
        shown = rf"\frac{{\mathrm{{d}}}}{{\mathrm{{d}} {name}}} "
        shown += _fenced(self._list(expression), "[", "]")
        return shown if point == variable else f"{shown}_{{{name} = {self._list(point)}}}"

    def _formula(self, formula: Term) -> _Shown:
        args = formula.args
        if formula in (TRUE, FALSE):
            return rf"\text{{{str(formula == TRUE).lower()}}}", _ATOM
        match formula.op:
            case "and" if (chain := self._chain(args)) is not None:
                return chain, _RELATION
            case "and" | "or":
                word = rf" \;\text{{ {formula.op} }}\; "
                level = _AND if formula.op == "and" else _OR
                return word.join(self._at(_RELATION, arg) for arg in args), level
            case "not":
                return rf"\neg {self._at(_ATOM, args[0])}", _RELATION
            case "implies":
                return r" \;\Rightarrow\; ".join(self._at(_OR, arg) for arg in args), _QUANTIFIED
            case "forall":
                return self._for_all(formula), _QUANTIFIED
        return f"{self._list(args[0])} {_SIGNS[formula.op]} {self._list(args[1])}", _RELATION

    def _chain(self, parts: Sequence[Term]) -> str | None:
        """Such as a ≤ b < c."""
        if len(parts) != 2 or any(part.op not in ("lt", "le") for part in parts):
            return None
        first, second = parts
        if first.args[1] != second.args[0]:
            return None
        return f"{self._list(first)} {_SIGNS[second.op]} {self._list(second.args[1])}"

    def _for_all(self, formula: Term) -> str:
        index, body = formula.args
        span = self._list(index)
        if (found := range_of(formula)) is not None:
            first, last, body = found
            span += rf" = {self._list(first)}, \ldots, {self._list(last)}"
        elif body.op == "implies" and body.args[0].op == "ge" and body.args[0].args[0] == index:
            span, body = self._list(body.args[0]), body.args[1]
        return rf"\forall\, {span} :\; {self._list(body)}"
