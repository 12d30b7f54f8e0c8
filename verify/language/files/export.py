"""A claim as an entry of a claims file, which reads back as the very same terms."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

from certiform.verify.kernel.building import ONE, conjuncts
from certiform.verify.kernel.kinds import memberships
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.claims import Claim
from certiform.verify.language.printing.chance import first_values, is_random_name, written_indices
from certiform.verify.language.printing.exact import exact_text
from certiform.verify.language.printing.kinds import named_bound, parameter_texts
from certiform.verify.language.printing.text import bare_equation, one_line, text


def exported(claim: Claim) -> str:
    statement = claim.statement
    texts = {"id": claim.id, "title": claim.title, "source": str(claim.citation or "")}
    lines = [f"{key} = {_quoted(one_line(value))}" for key, value in texts.items() if value]
    declared = (f"{_key(name)} = {_quoted(kind)}" for name, kind in declarations_of(statement))
    lines.append(f"variables = {{ {', '.join(declared)} }}")
    spelt = partial(substitute, replacements=first_values(statement.recurrences))
    lines += _list("recurrence", [spelt(bare_equation(each)) for each in statement.equations])
    lines += _list("given", [spelt(x) for each in statement.hypotheses for x in conjuncts(each)])
    lines.append(f"claim = {_quoted(exact_text(spelt(statement.conclusion)))}")
    lines.append(f"expect = {_quoted(claim.expect)}")
    if claim.expect == "proved":
        lines.append(f"# To build on the catalogue's proof: uses = [{_quoted(claim.id)}]")
    return "\n".join(["[[claim]]", *lines, ""])


def declarations_of(statement: Statement) -> Iterator[tuple[str, str]]:
    """Each name with its kind, those that a recurrence defines included."""
    heads = {**statement.heads, **{each.head.value: each.head for each in statement.recurrences}}
    heads = {text(each): each for each in named_bound(statement.terms, True)} | heads
    classes = {each.args[0].value: each for each in memberships(statement)}
    firsts = first_values(statement.recurrences)
    for name, head in ((name, head) for name, head in heads.items() if head not in firsts):
        start, end = "random " * is_random_name(head), " sequence" * bool(written_indices(head))
        if head.op == "map":
            word = classes[name].op.removesuffix("_in")
            listed = ", ".join(parameter_texts(classes[name], exact_text))
            yield name, word + f"({listed})" * bool(listed) + " family" * bool(head.indices)
        elif head.shape:
            rows, columns = head.shape
            kind = _called("vector", [rows]) if columns == ONE else _called("matrix", head.shape)
            yield name, f"{start}{kind}{end}"
        else:
            word = "" if head.op == "function" else head.sort
            yield name, " ".join(f"{start}{word}{end}".split())


def _called(word: str, arguments: Sequence[Term]) -> str:
    return f"{word}({', '.join(map(exact_text, arguments))})"


def _list(key: str, formulas: Sequence[Term]) -> list[str]:
    entries = [f"    {_quoted(exact_text(each))}," for each in formulas]
    return [f"{key} = [", *entries, "]"] if entries else []


def _quoted(words: str) -> str:
    return json.dumps(words, ensure_ascii=False)


def _key(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _quoted(name)
