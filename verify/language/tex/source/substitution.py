"""The commands that TeX replaces by other tokens: macros, conditions, \\csname and their kin."""

import operator
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from certiform.verify.errors import InputError
from certiform.verify.language.tex.source.macros import NO_VALUE, Macro, applied
from certiform.verify.language.tex.source.standard import STANDARD, commands
from certiform.verify.language.tex.source.stream import Stream, UnclosedError, is_command, joined
from certiform.verify.language.tex.tokens import MARK, Token, spelt, split

MAX_EXPANSIONS = 10_000
"""Of macros, for one use in the source."""
MAX_REPEATS = 100
"""The same for a macro without arguments that names itself, as a style file's often do."""
TOKENS_PER_EXPANSION = 20
"""A long expansion counts as one more for each so many tokens."""
MAX_TOKENS = 2_000_000
"""That macros give, or that are read again, in a whole document."""

RUNAWAY = (
    f"is recursive, or expands too far. The limit is {MAX_EXPANSIONS:,} expansions for one use."
)
EITHER = r"\either branch"
"""A token for what depends on an unknown condition. Each token inside holds one branch.

No source can spell this or the next, which have a blank.
"""
UNKNOWN_NAME = r"\unknown name"
"""A token for a \\csname that is not known. Its words are a pattern for the name."""

_TRUTHS = {r"\iftrue": True, r"\iffalse": False, r"\BooleanTrue": True, r"\BooleanFalse": False}
_CONDITION = re.compile(
    r"\\if(?:|true|false|x|cat|num|dim|odd|case|defined|csname|[mvh]mode|pdf|\w+tex|@.*)"
)
_NO_CONDITION = re.compile(r"\\if(?:f|thenelse|(?:def|cs|str|num|dim|bool|inlist)\w+)")
"""Apart from those above, these are etoolbox's, with their branches in braces."""
_UNDEFINED = commands("undefined @undefined relax")
_COMPARISONS = {"=": operator.eq, "<": operator.lt, ">": operator.gt}
_ENDS = (r"\else", r"\or", r"\fi")


class Substituter:
    def __init__(self, macros: Mapping[str, Macro], exists: Callable[[str], bool | None]) -> None:
        self.in_formula = False
        self.skipped: list[Token] = []
        """The marks in branches that TeX skips for certain."""
        self.spent = 0
        self._macros, self._exists = macros, exists
        self._expansions: Counter[object] = Counter()

    def _is_runaway(self, macro: Macro, use: Token) -> bool:
        if not macro.parameters and any(each.text == use.text for each in macro.body):
            self._expansions[use.source, use.offset, use.text] += 1
            if self._expansions[use.source, use.offset, use.text] > MAX_REPEATS:
                return True
        return self._expansions[use.source, use.offset] > MAX_EXPANSIONS

    def spend(self, use: Token, count: int) -> None:
        self._expansions[use.source, use.offset] += 1 + count // TOKENS_PER_EXPANSION
        self.spent += count
        if self.spent > MAX_TOKENS:
            raise InputError(f"the macros expand too far. The limit is {MAX_TOKENS:,} tokens.")

    def macro(self, token: Token) -> Macro | None:
        return None if token.final or token.problem else self._macros.get(token.text)

    def substitute(self, token: Token, stream: Stream) -> bool:
        """Puts what the token stands for in front of the stream, if it stands for anything."""
        macro = self.macro(token)
        if token.problem or not (macro or is_command(token.text)):
            return False
        try:
            tokens = self._replacement(token, macro, stream)
        except UnclosedError:
            tokens = [token.refused(f"an argument of {token.text} is missing, or never closed.")]
        if tokens is None:
            return False
        self.spend(token, len(tokens) + stream.reread)
        stream.reread = 0
        stream.push(tokens)
        return True

    def substituted(self, tokens: Sequence[Token]) -> list[Token]:
        """All the way, as by \\edef, which leaves alone what looks for optional arguments."""
        stream, kept = Stream(tokens), list[Token]()
        while token := stream.take():
            macro = self.macro(token)
            if token.text in (r"\noexpand", r"\protect", r"\unexpanded"):
                kept += stream.argument()
            elif (macro and macro.is_robust) or not self.substitute(token, stream):
                kept.append(token)
        return kept

    def _next(self, stream: Stream) -> Token:
        while self.substitute(token := stream.single(), stream):
            pass
        return token

    def _replacement(self, token: Token, macro: Macro | None, stream: Stream) -> list[Token] | None:
        name = token.text
        if macro and self._is_runaway(macro, token):
            return [token.refused(f"the macro {name} {RUNAWAY}")]
        if macro and not macro.problem:
            with stream.attempt():
                return applied(macro, token, stream)
        if self._is_condition(token, stream) or name == r"\unless":
            return self._condition(token, stream)
        if macro:
            return [self._alternatives(macro, token, stream)]
        if name in _ENDS:
            return self._branch_end(token, stream)
        return self._built_in(token, stream)

    def _built_in(self, token: Token, stream: Stream) -> list[Token] | None:
        match token.text:
            case r"\expandafter":
                first, second = stream.single(), stream.single()
                return [first] if self.substitute(second, stream) else [first, second]
            case r"\csname":
                return [self._name(token, stream)]
            case r"\string":
                return [token.saying(each) for each in stream.single().text]
            case r"\ifthenelse":
                with stream.attempt():
                    test, *branches = stream.argument(), stream.argument(), stream.argument()
                truth = self._whole_test(test)
                if truth is None:
                    return [unsettled(token, branches)]
                self.skipped += [each for each in branches[truth] if each.text == MARK]
                return branches[not truth]
            case r"\@ifnextchar":
                with stream.attempt():
                    sign, *branches = stream.single(), stream.argument(), stream.argument()
                return branches[stream.next != sign.text]
            case r"\@perhaps":
                return [unsettled(token, [stream.argument(), []])]
            case r"\forcsvlist" | r"\foreach" | r"\@for" | r"\@tfor":
                with suppress(UnclosedError), stream.attempt():
                    return self._loop(token, stream)
        return None

    def _alternatives(self, macro: Macro, use: Token, stream: Stream) -> Token:
        """Each meaning that the macro may have is a branch, on the same arguments."""
        tried: list[tuple[list[Token], int]] = []
        for each in macro.alternatives:
            with suppress(UnclosedError), stream.attempt(only_looks=True) as taken:
                tried.append((applied(each, use, stream), len(taken)))
        arguments = [stream.take() or use for _ in range(max((x for _, x in tried), default=0))]
        branches = [[*tokens, *arguments[count:]] for tokens, count in tried]
        stream.reread += sum(map(len, branches))
        return unsettled(use, [*branches, []]).refused(macro.problem)

    def _name(self, command: Token, stream: Stream) -> Token:
        parts: list[str | None] = []
        while (token := self._next(stream)).text != r"\endcsname":
            is_known = not (is_command(token.text) or token.text[0] in "{}#")
            parts.append(token.text if is_known else None)
        if None not in parts:
            return command.saying("\\" + "".join(filter(None, parts)))
        start, end = parts[: parts.index(None)], parts[len(parts) - parts[::-1].index(None) :]
        pattern = ".*".join(re.escape("".join(filter(None, each))) for each in (start, end))
        problem = r"the name that \csname builds here is not followed. Write it out."
        return command.saying(UNKNOWN_NAME)._replace(words=pattern, problem=problem)

    def _loop(self, command: Token, stream: Stream) -> list[Token]:
        """Over a list that is written out. Only that of \\foreach runs in groups."""
        name, action = command.text, stream.argument()
        if name in (r"\@for", r"\@tfor"):
            stream.until(":", "=")
            listed = stream.until(r"\do")
        elif name == r"\forcsvlist" or (stream.skip("in") and stream.next == "{"):
            listed = stream.argument()
        else:
            raise UnclosedError
        if name == r"\forcsvlist" and "{" not in joined(listed):
            items = filter(None, split(listed, ","))
            return [x for item in items for x in (*action, *braces(command, item))]
        text, body = joined(listed), stream.argument()
        if ends := re.fullmatch(r"([a-zA-Z]),\.\.\.,([a-zA-Z])", text):
            text = ",".join(map(chr, range(ord(ends[1]), ord(ends[2]) + 1)))
        if not re.fullmatch(r"[\w,]+", text) or len(text) * len(body) > MAX_EXPANSIONS:
            raise UnclosedError
        tokens: list[Token] = []
        for value in text if name == r"\@tfor" else text.split(","):
            inside = [*map(command.saying, re.findall("[a-zA-Z]+|.", value))]
            turn = [command.saying(r"\def"), *action, *braces(command, inside), *body]
            tokens += (
                [command.saying(r"\relax"), *braces(command, turn)] if "each" in name else turn
            )
        return tokens

    def _own(self, token: Token) -> str:
        """The command of TeX's own, or the character, that the token is. Nothing for a macro."""
        return macro.copied if (macro := self.macro(token)) else token.text

    def _is_condition(self, token: Token, stream: Stream) -> bool:
        """One that ends at \\fi. Those of packages take their branches in braces."""
        macro = self.macro(token)
        if macro and macro.alternatives:
            return any(each.copied.startswith(r"\if") for each in macro.alternatives)
        name, following = self._own(token), stream.peek()
        if _CONDITION.fullmatch(name):
            return True
        has_braces = following and following.text == "{" and following.after == "nothing"
        return name.startswith(r"\if") and not (has_braces or _NO_CONDITION.fullmatch(name))

    def _branch(self, stream: Stream) -> tuple[list[Token], str]:
        """The tokens up to the next \\else, \\or or \\fi of this condition, and which it is."""
        tokens: list[Token] = []
        depth = 0
        while token := stream.take():
            if is_command(token.text) and not (tokens and tokens[-1].text == r"\newif"):
                if depth == 0 and self._own(token) in _ENDS:
                    return tokens, self._own(token)
                depth += self._is_condition(token, stream) - (self._own(token) == r"\fi")
            tokens.append(token)
        raise UnclosedError

    def _branches(self, stream: Stream) -> list[list[Token]]:
        """All that are left. The last is that of \\else, even if there is none."""
        branches: list[list[Token]] = []
        end, has_else = "", False
        with stream.attempt():
            while end != r"\fi":
                tokens, end = self._branch(stream)
                branches.append(tokens)
                has_else |= end == r"\else"
        stream.reread += sum(map(len, branches))
        return branches if has_else else [*branches, []]

    def _condition(self, token: Token, stream: Stream) -> list[Token]:
        if token.text == r"\ifcase":
            case = self._number(stream)
        else:
            case = None if (truth := self._test(token, stream)) is None else int(not truth)
        if case is None:
            try:
                return [unsettled(token, self._branches(stream))]
            except UnclosedError:  # It may be no condition at all.
                return [unsettled(token, [[]])]
        end = r"\or"
        while case and end == r"\or":
            try:
                with stream.attempt():
                    tokens, end = self._branch(stream)
            except UnclosedError:
                return [unsettled(token, [stream.drained(), []])]
            self.skipped += [each for each in tokens if each.text == MARK]
            case -= 1
        stream.open_conditions += end != r"\fi"
        return []

    def _branch_end(self, token: Token, stream: Stream) -> list[Token] | None:
        if not stream.open_conditions:  # Its condition was not recognised.
            return [unsettled(token, self._branches(stream))] if token.text == r"\else" else None
        stream.open_conditions -= 1
        if token.text != r"\fi":
            self.skipped += [x for each in self._branches(stream) for x in each if x.text == MARK]
        return []

    def _whole_test(self, tokens: Sequence[Token]) -> bool | None:
        """That of \\ifthenelse. One with \\and, \\or or brackets is left unknown."""
        stream = Stream(tokens)
        if any(each.text in _COMPARISONS for each in tokens) and stream.next != r"\equal":
            stream.push([tokens[0].saying(r"\ifnum")])
        with suppress(UnclosedError):
            truth = self._test(stream.single(), stream)
            return None if stream.peek() else truth
        return None

    def _test(self, token: Token, stream: Stream) -> bool | None:
        """None if the outcome is not known."""
        match name := self._own(token):
            case r"\unless" | r"\not" | r"\NOT":
                return _negated(self._test(stream.single(), stream))
            case r"\ifmmode":
                return self.in_formula
            case r"\ifnum":
                left = self._number(stream)
                if left is None or not (compare := _COMPARISONS.get(self._next(stream).text)):
                    return None
                return None if (right := self._number(stream)) is None else compare(left, right)
            case r"\ifodd":
                return None if (number := self._number(stream)) is None else number % 2 == 1
            case r"\if" | r"\ifx":
                return self._are_alike(name, stream)
            case r"\ifdefined":
                return self._is_defined(stream.single())
            case r"\ifcsname":
                return self._is_defined(self._name(token, stream))
            case r"\isundefined":
                return _negated(self._is_defined(Stream(stream.argument()).single()))
            case r"\boolean":
                flag = token.saying(rf"\if{joined(self.substituted(stream.argument()))}")
                return self._test(flag, Stream([]))
            case r"\equal":
                left_text, right_text = (spelt(self.substituted(stream.argument())) for _ in "12")
                if left_text == right_text or "\\" not in left_text + right_text:
                    return left_text.replace(" ", "") == right_text.replace(" ", "")
                is_maths = STANDARD.intersection(re.findall(r"\\[a-zA-Z]+", left_text + right_text))
                return False if is_maths and not (left_text and right_text) else None
            case r"\isempty":
                return not stream.argument()
            case r"\@isnovalue":
                return joined(stream.argument()) == NO_VALUE
            case r"\@exists":
                return self._exists(spelt(self.substituted(stream.argument())))
        return _TRUTHS.get(name)

    def _is_defined(self, token: Token) -> bool | None:
        """A package, or the command line, may define what the source does not."""
        macro = self.macro(token)
        if macro is None:
            return token.text in STANDARD or None
        if macro.copied in _UNDEFINED:
            return None if macro.copied == r"\relax" else False
        return None if macro.is_tentative or macro.problem else True

    def _are_alike(self, name: str, stream: Stream) -> bool | None:
        """\\if expands its two tokens, and \\ifx compares their meanings."""
        take = self._next if name == r"\if" else Stream.single
        is_character = not is_command(stream.next)
        first, following = take(stream), stream.peek()
        if is_character and following and following.after != "nothing":
            return False
        pair = first, take(stream)
        owns, macros = [self._own(x) for x in pair], [self.macro(x) for x in pair]
        if first.text == pair[1].text and not first.problem:
            return True
        if any(x.problem for x in pair) or any(x and (x.problem or x.is_tentative) for x in macros):
            return None
        if macros[0] and macros[1] and not any(owns):
            is_same = macros[0].meaning == macros[1].meaning
            # One definition may be \long and the other not.
            return None if is_same and macros[0].definer.text != macros[1].definer.text else is_same
        if owns[0] == owns[1]:
            return True
        unknown = [x for x in owns if is_command(x) and x not in STANDARD | _UNDEFINED]
        if name == r"\if":
            return None if unknown or all(map(is_command, owns)) else False
        has_character = any(each and not is_command(each) for each in owns)
        may_be_copies = {*owns} <= _UNDEFINED or {*owns} <= STANDARD
        return False if has_character or not (unknown or may_be_copies) else None

    def _number(self, stream: Stream) -> int | None:
        """None unless it is written out."""
        digits = self._next(stream).text
        while (token := stream.peek()) and token.after == "nothing":
            if token.is_digit and len(digits) < 10:
                digits += stream.single().text
                continue
            first = macro.body[0] if (macro := self.macro(token)) and macro.body else token
            if first.is_digit or first.text.startswith(r"\if"):  # More digits may follow.
                return None
            break
        return int(digits) if re.fullmatch("-?[0-9]{1,9}", digits) else None


def _negated(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


def braces(at: Token, tokens: Sequence[Token]) -> list[Token]:
    return [at.saying("{"), *tokens, at.saying("}")]


def unsettled(condition: Token, branches: Sequence[Sequence[Token]]) -> Token:
    token = condition.saying(EITHER, *(condition.saying("{", *each) for each in branches))
    return token.refused(
        f"it depends on {condition.text}, whose outcome is not known. Write it out."
    )
