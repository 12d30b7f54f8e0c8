"""Writes a judgement's derivation down, and replays it by calling the kernel's rules again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from certiform.verify.checking.certificates.tables import (
    Proof,
    Reader,
    Writer,
    checksum,
    item,
    read_rational,
    typed,
    write_rational,
)
from certiform.verify.kernel import rules
from certiform.verify.kernel.rules import Fact, Judgement, RefusedError
from certiform.verify.kernel.terms import MalformedError
from certiform.verify.prover.engine.derivation import derivation

RULES = {
    "assume": ("term",),
    "discharge": ("term", "fact"),
    "detach": ("fact", "fact"),
    "generalise": ("term", "fact"),
    "specialise": ("fact", "term"),
    "instance": ("fact", "replacements"),
    "textbook": ("name",),
    "extremum": ("term", "term"),
    "lemma": ("proof",),
    "arithmetic": ("term", "facts", "facts"),
    "induction": ("term", "fact", "fact"),
    "monotone": ("term", "term", "term", "term", "flag", "fact"),
    "ball": ("term", "box", "count"),
    "enclose": ("term", "region", "count"),
    "almost_everywhere": ("term", "fact", "facts"),
    "almost_equal": ("term", "term"),
    "composed": ("term", "terms"),
    "freeze": ("term", "term", "terms"),
    "gaussian_moment": ("term", "term", "term"),
    "stein": ("term", "term", "term", "term"),
}
"""All that a certificate can call, with the kind of each argument."""

_WRITTEN: WeakKeyDictionary[Judgement, dict[str, Proof]] = WeakKeyDictionary()


def written(judgement: Judgement) -> dict[str, Proof]:
    """The proofs of all that a judgement uses, and its own last, each under its checksum."""
    if judgement not in _WRITTEN:
        used: dict[str, Proof] = {}
        proof = _write(judgement, used)
        _WRITTEN[judgement] = {**used, checksum(proof): proof}
    return _WRITTEN[judgement]


def _write(judgement: Judgement, used: dict[str, Proof]) -> Proof:
    def cite(lemma: Judgement) -> str:
        used.update(written(lemma))
        return next(reversed(written(lemma)))

    table, point = Writer(), judgement.point
    statement = table.statement(judgement.statement)
    steps, rows = written_steps(table, (judgement.fact, judgement.point_fact), cite)
    return {
        "statement": statement,
        "verdict": judgement.verdict,
        "point": None if point is None else {k: table.value(v) for k, v in point.items()},
        "fact": judgement.fact and rows[judgement.fact],
        "point_fact": judgement.point_fact and rows[judgement.point_fact],
        "terms": table.rows,
        "steps": steps,
    }


def written_steps(
    table: Writer, facts: Sequence[Fact | None], cite: Callable[[Judgement], str]
) -> tuple[list[Any], dict[Fact, int]]:
    """The calls of the kernel's rules that make the facts, and the row of each fact."""
    steps, rows = list[Any](), dict[Fact, int]()
    writers: dict[str, Callable[[Any], Any]] = {
        "term": table.term,
        "terms": table.terms,
        "fact": rows.__getitem__,
        "facts": lambda facts: [rows[fact] for fact in facts],
        "replacements": lambda pairs: [table.terms(pair) for pair in pairs.items()],
        "box": lambda box: [[table.term(x), *map(write_rational, ends)] for x, ends in box.items()],
        "region": lambda region: [
            [table.term(x), *(None if end is None else write_rational(end) for end in ends)]
            for x, ends in region.items()
        ],
        "proof": cite,
        "name": str,
        "flag": bool,
        "count": int,
    }
    for fact in derivation(*facts):
        arguments = zip(RULES[fact.rule], fact.arguments, strict=True)
        rows[fact] = len(steps)
        steps.append([fact.rule, *(writers[kind](argument) for kind, argument in arguments)])
    return steps, rows


def replay(proof: Proof, lemmas: Mapping[str, Judgement], seconds: float) -> Judgement:
    """The judgement, made anew. Raises `RefusedError` with the place that does not hold."""
    with _placed("the statement"):
        table = Reader(proof["terms"])
        statement, steps = table.statement(proof["statement"]), typed(proof["steps"], list)
    facts = replayed_steps(table, steps, lemmas, seconds)
    with _placed("the verdict"):
        point = table.point(proof["point"])
        at_point = None if proof["point_fact"] is None else item(facts, proof["point_fact"])
        match proof["verdict"]:
            case "proved" if proof["fact"] is not None:
                return rules.conclude(statement, item(facts, proof["fact"]), point, at_point)
            case "refuted" if point is not None:
                return rules.refute(statement, point, at_point)
            case "vacuous" if proof["fact"] is not None:
                return rules.contradict(statement, item(facts, proof["fact"]))
        raise RefusedError("nothing supports it")


def replayed_steps(
    table: Reader, steps: Sequence[object], lemmas: Mapping[str, Judgement], seconds: float
) -> list[Fact]:
    facts = list[Fact]()
    readers = _readers(table, facts, lemmas)
    for position, step in enumerate(steps):
        with _placed(f"step {position}"):
            rule, *given = typed(step, list)
            if rule not in RULES:
                raise RefusedError("the kernel has no such rule")
        with _placed(f"step {position} ({rule})"):
            arguments = [readers[kind](each) for kind, each in zip(RULES[rule], given, strict=True)]
            limit = {"seconds": seconds} if rule == "arithmetic" else {}
            facts.append(getattr(rules, rule)(*arguments, **limit))
    return facts


@contextmanager
def _placed(place: str) -> Iterator[None]:
    try:
        yield
    except (RefusedError, MalformedError) as error:
        raise RefusedError(f"{place} is refused: {error}") from error
    except (LookupError, TypeError, ValueError, RecursionError) as error:
        raise RefusedError(f"{place} is malformed") from error


def _readers(
    table: Reader, facts: list[Fact], lemmas: Mapping[str, Judgement]
) -> dict[str, Callable[[Any], Any]]:
    def cited(key: object) -> Judgement:
        if (judgement := lemmas.get(typed(key, str))) is None:
            raise RefusedError("it uses a proof that is missing or rejected")
        return judgement

    return {
        "term": table.term,
        "terms": table.terms,
        "fact": lambda row: item(facts, row),
        "facts": lambda rows: [item(facts, row) for row in typed(rows, list)],
        "replacements": lambda pairs: {table.term(old): table.term(new) for old, new in pairs},
        "box": lambda box: {table.term(x): tuple(map(read_rational, ends)) for x, *ends in box},
        "region": lambda region: {
            table.term(x): tuple(None if end is None else read_rational(end) for end in ends)
            for x, *ends in region
        },
        "proof": cited,
        "name": lambda name: typed(name, str),
        "flag": lambda flag: typed(flag, bool),
        "count": lambda count: typed(count, int),
    }
