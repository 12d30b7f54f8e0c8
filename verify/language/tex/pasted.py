"""The formulas under a claim's keys, any of which may be LaTeX."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from certiform.verify.language.origin import Origin
from certiform.verify.language.places import located
from certiform.verify.language.tex.cleaning import cleaned
from certiform.verify.language.tex.rows import links
from certiform.verify.language.tex.source.expansion import expanded
from certiform.verify.language.tex.source.macros import Macro
from certiform.verify.language.tex.tokens import Source, TexError, Token
from certiform.verify.language.tex.translation import (
    Parsed,
    Translated,
    Translation,
    callables,
    chained,
    joined,
    parse,
)
from certiform.verify.language.tex.writing import Level, Written
from certiform.verify.language.text.tokens import LOST_BACKSLASH, MAX_LENGTH, FormulaError

Keyed = Mapping[str, Sequence[Any]]
"""The lists under claim, given, steps, recurrence and closed_form."""

_LATEX = re.compile(r"[\\$]|(?<!_)\{")
_ONLY_TEXT = re.compile(r"[*\[%!&~]|\b(?:in|[a-zA-Z]{2,}\s*\()")
_ONLY_LATEX = re.compile(r"[0-9)}]\s*[a-zA-Z(]|[a-zA-Z]\s*[a-zA-Z(]|^[^(]*,")
_HEAD = re.compile(r"\s*(?:([^\W\d][\w']*)\s*[(\[]|([^\W\d][\w']*?)_)")
_COMMENTED = re.compile(r"(?<!\\)%[^\n]*\Z")


def is_latex(formula: object) -> bool:
    """One with a lost backslash is left to the text reader, which says how to quote it."""
    if not isinstance(formula, str) or len(formula) > MAX_LENGTH:
        return False
    return bool(_LATEX.search(formula)) and not LOST_BACKSLASH.search(formula)


@contextmanager
def _pointing(place: str, formula: str) -> Iterator[None]:
    with located(place):
        try:
            yield
        except TexError as error:
            raise FormulaError(str(error), formula, error.token.offset) from error


def name_of(typed: str, macros: Mapping[str, Macro]) -> str:
    """The name that a symbol such as \\hat{m} has in the text language."""
    if is_latex(typed):
        with suppress(TexError):
            (parsed,) = _parsed(f"{typed} = 0", macros, (), assumed=False)
            return parsed.formula.args[0].label or typed
    return typed


def _parsed(
    formula: str, macros: Mapping[str, Macro], callable_: Collection[str], assumed: bool
) -> list[Parsed]:
    source = Source(formula)
    tokens = expanded(source, macros)
    if not (found := links(cleaned(tokens), assumed)):
        raise TexError(r"a relation is needed here, such as x \le 1.", Token("", source, 0))
    return [parse(link, callable_, assumed) for link in found]


class Setting:
    """Parses what is LaTeX under the keys, and translates it along with a display's links."""

    def __init__(
        self, keyed: Keyed, declared: Mapping[str, str], macros: Mapping[str, Macro]
    ) -> None:
        self._keyed, self._declared, self._macros = keyed, declared, macros
        self._parsed: dict[tuple[str, int], list[Parsed]] = {}
        self._recurring = {x for each in keyed.get("recurrence", ()) for x in self._heads(each)}
        self.callable = callables(declared, self._recurring)
        for key, position, formula in self._strings():
            if is_latex(formula):
                with _pointing(self._place(key, position), formula):
                    self._parsed[key, position] = self._parse(key, formula)

    def _strings(self) -> Iterator[tuple[str, int, str]]:
        for key, formulas in self._keyed.items():
            yield from ((key, at, x) for at, x in enumerate(formulas, 1) if isinstance(x, str))

    def _place(self, key: str, position: int) -> str:
        name = "step" if key == "steps" else key
        return f"{name} {position}" if self._keyed[key][1:] else name

    def _parse(self, key: str, formula: str) -> list[Parsed]:
        return _parsed(formula, self._macros, self.callable, assumed=key != "claim")

    def _heads(self, equation: object) -> Iterator[str]:
        if is_latex(equation):
            with suppress(TexError):
                for parsed in _parsed(str(equation), self._macros, (), assumed=False):
                    left = parsed.formula.args[0]
                    yield from filter(None, (each.label for each in left.args[:1]))
        elif isinstance(equation, str) and (found := _HEAD.match(equation)):
            yield found[1] or found[2]

    def translation(self, display: Sequence[Parsed] = ()) -> Translation:
        """A formula with no backslash, such as 2ab > 0, is LaTeX if it can be nothing else."""
        certain = [*display, *(each for found in self._parsed.values() for each in found)]
        nodes = (node for each in certain for node in each.formula.walk())
        letters = {*self._declared, *(node.text for node in nodes if node.op == "name")}
        others = [each for each in self._strings() if each[:2] not in self._parsed]
        plain = " ".join([*self._declared, *(x for *_, x in others if _ONLY_TEXT.search(x))])
        names = set(re.findall("[a-zA-Z]{2,}", plain))
        for key, position, formula in others:
            may_be = _ONLY_LATEX.search(formula) or (key == "recurrence" and "_" in formula)
            is_text = _ONLY_TEXT.search(formula) or names & set(re.findall("[a-zA-Z]+", formula))
            if may_be and not is_text and len(formula) <= MAX_LENGTH:
                with suppress(TexError):
                    found = self._parse(key, formula)
                    used = (x for each in found for x in each.formula.walk() if x.op == "name")
                    if {each.text for each in used} <= letters:
                        self._parsed[key, position] = found
        texts = [formula for *place, formula in others if tuple(place) not in self._parsed]
        parsed = [*display, *(each for found in self._parsed.values() for each in found)]
        return Translation(parsed, self._declared, self._recurring, texts)

    def written(self, translation: Translation) -> tuple[dict[str, list[Any]], list[str]]:
        """The keys in the text language, and the warnings."""
        keyed: dict[str, list[Any]] = {key: [] for key in ("given", *self._keyed)}
        warnings: list[str] = []
        conditions: list[str] = []
        for key, formulas in self._keyed.items():
            for position, formula in enumerate(formulas, 1):
                if (parsed := self._parsed.get((key, position))) is None:
                    keyed[key].append(formula)
                    continue
                with _pointing(self._place(key, position), formula):
                    pairs = [(x, translation.write(x, assumed=key != "claim")) for x in parsed]
                warnings += [warning for _, each in pairs for warning in each.warnings]
                if "\n" not in formula.strip() and _COMMENTED.search(formula):
                    warnings.append("what follows % is a comment, and is not read.")
                if key == "claim":
                    conclusion, conditions = _claimed(pairs)
                    keyed[key].append(conclusion)
                else:
                    keyed[key] += [each.text for each in chained(pairs) if each.text]
        keyed["given"] += conditions
        return keyed, warnings


def definitions(pairs: Iterable[tuple[Parsed, Translated]], given: Collection[str]) -> list[str]:
    """Those that hold under the conditions that are `given`."""
    found = (translated for parsed, translated in pairs if parsed.is_definition)
    return [each.formula.text for each in found if {*each.conditions} <= {*given}]


def _claimed(pairs: Sequence[tuple[Parsed, Translated]]) -> tuple[str, list[str]]:
    """The conclusion, and the hypotheses that the formula itself brings."""
    first, *others = dict.fromkeys(translated.conditions for _, translated in pairs)
    if not others:
        return joined(chained(pairs)).text, [*definitions(pairs, first), *first]
    parts = [
        Written(f"{' and '.join(f'({x})' for x in each.conditions)} => {text}", Level.QUANTIFIED)
        if (text := each.formula.at(Level.OR)) and each.conditions
        else each.formula
        for _, each in pairs
    ]
    return joined(parts).text, definitions(pairs, ())


class Pasted(NamedTuple):
    keyed: Keyed
    variables: Mapping[str, str]
    origin: Origin | None = None


def translated(keyed: Keyed, variables: Mapping[str, str], implicit: bool) -> Pasted:
    """The same in the text language. If names are `implicit`, the notation may give a kind."""
    if not any(is_latex(each) for formulas in keyed.values() for each in formulas):
        return Pasted(keyed, variables)
    setting = Setting(
        keyed, {x: kind for x, kind in variables.items() if isinstance(kind, str)}, {}
    )
    translation = setting.translation()
    written, warnings = setting.written(translation)
    (conclusion,) = written["claim"]
    given = tuple(map(str, (*written["recurrence"], *written["given"])))
    origin = Origin(str(conclusion), given, translation.symbols, tuple(dict.fromkeys(warnings)))
    return Pasted(written, {**(translation.implied if implicit else {}), **variables}, origin)
