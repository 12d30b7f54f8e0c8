"""Which of a paper's inline formulas gives a name its kind at a display.

A matrix whose size is not told must be declared. The prose gives only the kind, and no bound. A
mention in the display's statement or paragraph, or a matrix in its section, is binding: a conflict
with a declaration or the notation is refused. One from farther away gives way to them. An unrelated
lemma's prose does not count.
"""

from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.spelling import COUNTERS, letter_of
from certiform.verify.language.syntax import Mention, Node

_NEAR = ("sentence", "statement", "paragraph")


def mention_of(node: Node, usage: Usage) -> Mention | None:
    """The nearest, for a node that stands for a variable or for a value of a sequence."""
    prose, reference = usage.names.context.prose, usage.names.reference(node)
    if reference is None or reference.places or node in usage.stems:
        return None
    mentions = () if reference.indices else prose.get(node.label, ())
    if node.args and node.args[1].op != "word" and not any(x.reach in _NEAR for x in mentions):
        mentions = prose.get(f"{node.args[0].label}_") or mentions
        if node.args[1].op == "list":  # Of a vector g_t, g_{t,i} is an entry.
            mentions = [x for x in mentions if x.word != "vector" or x.has_list]
    if not mentions:
        return None
    nearest = mentions[-1]
    # An integer says less than a real, so another section must leave no doubt of it.
    if nearest.word == "integer" and nearest.reach not in _NEAR:
        is_agreed = nearest.reach == "section" or all(x.word == "integer" for x in mentions)
        return nearest if is_agreed and letter_of(reference.name) in (*COUNTERS, "d") else None
    return nearest


def is_binding(mention: Mention) -> bool:
    """Letters are used again. But a matrix that is taken for a number commutes, so it binds far."""
    return mention.reach in _NEAR or (mention.reach == "section" and mention.word == "matrix")
