"""Tokens that are still to be read, and TeX's ways to take an argument from them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from certiform.verify.language.tex.tokens import MARK, Token

DEPTHS = {"{": 1, "}": -1}


class UnclosedError(Exception):
    """An argument is missing, or the tokens end inside it."""


class Stream:
    """A file or a branch, with the tokens of the macros that are being expanded in front."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.open_conditions = 0
        """How many have chosen a branch, and have not come to their \\fi."""
        self.reread = 0
        """How many tokens were taken and put back, since this was last set to 0."""
        self._rest = iter(tokens)
        self._pending: list[Token] = []
        """The next one is last."""
        self._taken: list[Token] | None = None

    def take(self) -> Token | None:
        token = self._pending.pop() if self._pending else next(self._rest, None)
        if token and self._taken is not None:
            self._taken.append(token)
        return token

    def push(self, tokens: Sequence[Token]) -> None:
        self._pending += reversed(tokens)

    def peek(self) -> Token | None:
        if not self._pending and (token := next(self._rest, None)):
            self._pending.append(token)
        return self._pending[-1] if self._pending else None

    @property
    def next(self) -> str:
        return token.text if (token := self.peek()) else ""

    def skip(self, *texts: str) -> bool:
        return self.next in texts and self.take() is not None

    def ahead(self, count: int) -> list[Token]:
        self.push(tokens := list(islice(iter(self.take, None), count)))
        return tokens

    def drained(self) -> list[Token]:
        return list(iter(self.take, None))

    @contextmanager
    def attempt(self, only_looks: bool = False) -> Iterator[list[Token]]:
        """Records what is taken, and puts it back if an argument turns out to be unclosed."""
        taken = self._taken = []
        try:
            yield taken
        except UnclosedError:
            only_looks = True
            raise
        finally:
            self._taken = None
            if only_looks:
                self.push(taken)
                self.reread += len(taken)

    def _skip_marks(self) -> None:
        while self.skip(MARK):
            pass

    def single(self) -> Token:
        """One token as TeX counts them: a run of letters is several, and a comment is none."""
        self._skip_marks()
        token = self.peek()
        if token is None:
            raise UnclosedError
        if token.text[1:] and token.text.isalpha():
            rest = token._replace(text=token.text[1:], offset=token.offset + 1, after="nothing")
            self._pending[-1:] = [rest, token._replace(text=token.text[0])]
        return self.take() or token

    def braced(self) -> list[Token]:
        """An undelimited argument, with its braces if it has any."""
        self._skip_marks()
        if self.next == "}":
            raise UnclosedError
        token = self.single()
        return [token, *self.until("}", kept=True)] if token.text == "{" else [token]

    def argument(self) -> list[Token]:
        return unbraced(self.braced())

    def optional(self) -> list[Token] | None:
        return unbraced(self.until("]")) if self.skip("[") else None

    def until(self, *delimiter: str, opener: str = "", kept: bool = False) -> list[Token]:
        """Up to the delimiter, outside braces. Each `opener` on the way takes one for itself."""
        tokens: list[Token] = []
        depth = nesting = 0
        by_letter = any(each.isalpha() for each in delimiter)
        while token := self.single() if by_letter else self.take():
            tokens.append(token)
            if depth == 0 and token.text == delimiter[-1]:
                if not nesting and tuple(x.text for x in tokens[-len(delimiter) :]) == delimiter:
                    return tokens if kept else tokens[: -len(delimiter)]
                nesting = max(nesting - 1, 0)
            elif depth == 0 and token.text == opener:
                nesting += 1
            if (depth := depth + DEPTHS.get(token.text, 0)) < 0:
                break
        raise UnclosedError


def unbraced(tokens: list[Token]) -> list[Token]:
    """Without the braces that hold all of them."""
    depth = 0
    for count, token in enumerate(tokens, 1):
        if (depth := depth + DEPTHS.get(token.text, 0)) == 0:
            return tokens[1:-1] if 1 < count == len(tokens) else tokens
    return tokens


def joined(tokens: Iterable[Token]) -> str:
    return "".join(each.text for each in tokens)


def is_command(text: str) -> bool:
    return text.startswith("\\") and text != "\\"
