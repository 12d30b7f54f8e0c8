"""A plain tree in the text language, which shows an author how their LaTeX was read.

The tree holds each bracket that it needs, so this only spells it out.
"""

from certiform.verify.language.printing.text import text
from certiform.verify.language.syntax import Node

_SIGNS = {"minus": " - ", "over": "/", "mod": " % "}
_JOINS = {"add": " + ", "mul": "*", "and": " and ", "or": " or ", "implies": " => "}
_FORMS = {
    "bracket": "({0})",
    "neg": "-{0}",
    "not": "not {0}",
    "pow": "{0}^{1}",
    "transpose": "{0}^T",
    "property": "{text}({all})",
    "every": "for all {0}: {1}",
    "pointwise": "{0} = {1}",
    "inside": "{0} in {1}",
    "ranged": "{text}({3}, ({0}, {1}, {2}))",
    "relation": "{0} {text} {1}",
    "diagonal": "diag[{0}: {1} x {2}]({3})",
    "call": "{text}({all})",
    "apply": "{0}({rest})",
    "index": "{0}[{rest}]",
    **dict.fromkeys(_SIGNS, "{0}"),
}
_RANGES = ("", " >= {}", " = {}..{}")
"""By the number of ends."""


def reading_text(node: Node) -> str:
    parts = [*map(reading_text, node.args)]
    match node.op:
        case "term" if node.term:
            return text(node.term)
        case op if op in _FORMS:
            listed = {"all": ", ".join(parts), "rest": ", ".join(parts[1:])}
            return _FORMS[op].format(*parts, text=node.text, **listed)
        case op if op in _JOINS:
            signs = (_SIGNS.get(each.op, _JOINS[op]) for each in node.args[1:])
            return parts[0] + "".join(map(str.__add__, signs, parts[1:]))
        case "mean" | "statistic":
            operand, *steps = parts
            script = "".join(f"_{x}" if x.isalnum() else f"_{{{x}}}" for x in steps)
            return f"{'E' if node.op == 'mean' else node.text}{script}({operand})"
        case "chain":
            return parts[0] + "".join(f" {x.text} {reading_text(x.args[1])}" for x in node.args[1:])
        case "for_all":
            index, *ends, formula = parts
            return f"for all {index}{_RANGES[len(ends)].format(*ends)}: {formula}"
        case "extremum":
            return f"{node.text}({', '.join(reversed(parts))})"
        case "map" if parts:
            return f"{node.text}[{parts[0]}]"
        case "derivative":
            variable, body, point = parts
            return f"d/d{variable}[{body}{'' if node.text else f' at {variable} = {point}'}]"
        case "cases":
            pieces = zip(parts[::2], [*parts[1:-1:2], "True"], strict=True)
            return f"Piecewise({', '.join(f'({value}, {when})' for value, when in pieces)})"
    return node.text
