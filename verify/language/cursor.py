"""A place in a formula's tokens, and the message for whatever is wrong there."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.elaborate.arithmetic import NoVectorError, as_number
from certiform.verify.language.elaborate.limits import Sizes
from certiform.verify.language.names import Names, UnstatedError
from certiform.verify.language.text.tokens import FormulaError, Token, tokens

MAX_NESTING = 40
BRACKETS = {"(": ")", "[": "]", "|": "|", "⌊": "⌋", "⌈": "⌉", "‖": "‖", "⟨": "⟩", "_{": "}"}
_NEEDS_FORMULA = "a comparison is needed here, such as x <= 1."
_NEEDS_NUMBER = "a number is needed here, not a comparison."


class Cursor(ABC):
    """What a grammar is built on: it takes tokens, checks sorts and keeps the limits."""

    def __init__(self, text: str, names: Names) -> None:
        self._text, self._tokens, self._names = text, list(tokens(text)), names
        self._at = self._depth = 0
        self._sizes = Sizes()

    @abstractmethod
    def _anything(self) -> Term:
        """A formula, a number or a matrix."""

    @abstractmethod
    def _sum(self) -> Term:
        """As much as can be read before the next comparison."""

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

    def _ahead(self, count: int) -> list[str]:
        return [token.text for token in self._tokens[self._at : self._at + count]]

    def _take_words(self, *words: str) -> bool:
        """Such a word is no keyword: elsewhere it may be a variable."""
        found = self._ahead(len(words)) == [*words]
        if found:
            self._at += len(words)
        return found

    def _take(self, *signs: str) -> Token | None:
        token = self._next
        if token.kind != "sign" or token.text not in signs:
            return None
        self._at += 1
        return token

    def _expect(self, sign: str, advice: str = "") -> Token:
        if token := self._take(sign):
            return token
        problem = self._missing_product() or f"{sign!r} is needed here. {advice}".rstrip()
        raise self._error(problem, self._next)

    def _close(self, bracket: Token) -> None:
        self._expect(BRACKETS[bracket.text], f"It closes column {bracket.position + 1}.")

    def _unexpected(self) -> FormulaError:
        sign = self._next.text
        advice = (
            " Join formulas with 'and', and write decimals with a point." if sign == "," else ""
        )
        problem = self._missing_product() or f"{sign!r} is not expected here.{advice}"
        return self._error(problem, self._next)

    def _missing_product(self) -> str:
        before, after = self._tokens[self._at - 1], self._next
        if after.kind not in ("number", "name") and after.text not in ("(", "√"):
            return ""
        rest = "" if after.kind != "sign" else "...)" if after.text == "(" else "..."
        first = "(...)" if before.text == ")" else before.text[-30:]
        return f"an operator is missing. Did you mean {first}*{after.text[:30]}{rest}?"

    def _formula(self, read: Callable[[], Term]) -> Term:
        start = self._next
        return self._as_formula(read(), start)

    def _number(self, read: Callable[[], Term]) -> Term:
        start = self._next
        return self._as_number(read(), start)

    def _value(self, read: Callable[[], Term]) -> Term:
        start = self._next
        return self._as_value(read(), start)

    def _integer(self, what: str, read: Callable[[], Term] | None = None) -> Term:
        start, term = self._next, self._number(read or self._anything)
        if term.sort != "integer":
            reals = sorted(name for name, sort in term.free if sort == "real")
            advice = (
                f"Declare {self._names.declare(reals[0], 'integer')}, or round" if reals else ""
            )
            problem = f"{what} must be an integer. {advice or 'Round'} it with floor(...)."
            raise self._error(problem, start)
        return term

    def _listed(self, read: Callable[[], Term]) -> list[Term]:
        terms = [read()]
        while self._take(","):
            terms.append(read())
        return terms

    def _as_formula(self, term: Term, start: Token) -> Term:
        if term.sort != "boolean":
            missing = self._missing_product()
            raise (
                self._error(missing, self._next) if missing else self._error(_NEEDS_FORMULA, start)
            )
        return term

    def _as_number(self, term: Term, start: Token) -> Term:
        return self._make(start, as_number, self._as_value(term, start))

    def _as_value(self, term: Term, start: Token) -> Term:
        """A number or a matrix."""
        if term.sort == "boolean":
            raise self._error(_NEEDS_NUMBER, start)
        return term

    def _make(self, token: Token, build: Callable[..., Term], *arguments: object) -> Term:
        try:
            return self._sizes.check(build(*arguments))
        except NoVectorError as error:
            advice, readings = self._names.as_vector(error)
            raise self._error(f"{error}. {advice}".rstrip(), token, readings) from None
        except UnstatedError as error:
            raise self._error(sentence(str(error)), token, error.readings) from None
        except MalformedError as error:
            raise self._error(sentence(str(error)), token) from None
        except RecursionError:
            raise self._error("this is nested too deeply.", token) from None

    @contextmanager
    def _nested(self) -> Iterator[None]:
        if self._depth > MAX_NESTING:
            raise self._error(f"a formula is nested at most {MAX_NESTING} deep.", self._next)
        self._depth += 1
        yield
        self._depth -= 1

    @contextmanager
    def _binding(self, name: str, sort: str = "integer") -> Iterator[None]:
        outer = self._names
        self._names = outer.binding(name, sort)
        yield
        self._names = outer

    def _error(
        self, problem: str, token: Token, readings: Sequence[Mapping[str, str]] = ()
    ) -> FormulaError:
        error = FormulaError(problem, self._text, token.position)
        error.readings = readings
        return error


def sentence(problem: str) -> str:
    return problem if problem.endswith(("?", ".")) else f"{problem}."
