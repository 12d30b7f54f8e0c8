"""A place in a formula's tokens, and the message for whatever is wrong there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.sizes import Sizes
from certiform.verify.language.tokens import FormulaError, Token, tokens

MAX_NESTING = 40
BRACKETS = {"(": ")", "[": "]", "|": "|", "⌊": "⌋", "⌈": "⌉"}
_NEEDS_FORMULA = "a comparison is needed here, such as x <= 1."
_NEEDS_NUMBER = "a number is needed here, not a comparison."


class Cursor:
    """What a grammar is built on: it takes tokens, checks sorts and keeps the limits."""

    def __init__(self, text: str) -> None:
        self._text, self._tokens = text, list(tokens(text))
        self._at = self._depth = 0
        self._sizes = Sizes()

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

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

    def _as_formula(self, term: Term, start: Token) -> Term:
        if term.sort != "boolean":
            missing = self._missing_product()
            raise (
                self._error(missing, self._next) if missing else self._error(_NEEDS_FORMULA, start)
            )
        return term

    def _as_number(self, term: Term, start: Token) -> Term:
        if term.sort == "boolean":
            raise self._error(_NEEDS_NUMBER, start)
        return term

    def _make(self, token: Token, build: Callable[..., Term], *arguments: object) -> Term:
        try:
            return self._sizes.check(build(*arguments))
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

    def _error(self, problem: str, token: Token) -> FormulaError:
        return FormulaError(problem, self._text, token.position)


def sentence(problem: str) -> str:
    return problem if problem.endswith(("?", ".")) else f"{problem}."
