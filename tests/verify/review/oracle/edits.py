"""The slips that an author makes in one line of LaTeX."""

import re

PARAMETER = r"(?:\\(?:alpha|mu|rho|sigma|eta|delta|lambda|kappa|Linf)(?![a-z])(?:_\w)?|[LGMRNKT])"
OUTSIDE_A_COMMAND = r"(?<![\\_^])"
SLIPS = {
    "sign": [(r"(?<!\^)\+", "-"), ("-", "+")],
    "factor": [
        (r"(?<![_^])2", "3"),
        (r"(?<![_^])[24]", "1"),
        (r"(?<![_^])4", "8"),
        (r"\\half", ""),
        (r"(?<!\^)([+-]) *(?=[\\a-zA-Z(|])", r"\1 2 "),
        (r"(?<!\^)([+-]) *(?=[\\a-zA-Z(|])", r"\1 \\frac{1}{2} "),
        (r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"\\frac{\2}{\1}"),
    ],
    "exponent": [
        (r"\^2", " "),
        (r"\^2", "^3"),
        (r"\^\{2t\}", "^{t}"),
        (rf"{OUTSIDE_A_COMMAND}({PARAMETER})(?![_^])", r"\1^2"),
        (r"\\sqrt", ""),
    ],
    "dropped symbol": [
        (rf"{OUTSIDE_A_COMMAND}{PARAMETER}(?![_^])", " "),
        (r"\\E[xE]?(_[kt])?", " "),
        (r"(\\E[xE]?)_[kt]", r"\1 "),
    ],
    "index": [
        (r"([kntKNT])[+-]1", r"\1"),
        (r"(?<!\))([_^])([kntjKNTm])", r"\1{\2+1}"),
        (r"(?<!\))([_^])([kntjKNTm])", r"\1{\2-1}"),
        (r"\\wkp", r"\\wk"),
        (r"\\wk(?!p)", r"\\wkp"),
        (r"\\bit\{t\}", r"\\bit{t+1}"),
        (r"([_^])0", r"\g<1>1"),
    ],
    "range end": [
        (r"=0\}", "=1}"),
        (r"=1\}", "=2}"),
        (r"=([12])\}", "=0}"),
        (r"\}\^\{(\w)-1\}", r"}^{\1}"),
        (r"(=\d\})\^(\w)", r"\1^{\2-1}"),
        (r"(=\d\})\^(\w)", r"\1^{\2+1}"),
    ],
    "relation": [
        (r"\\le(q|qslant)?(?![a-z])", r"\\ge "),
        (r"\\ge(q|qslant)?(?![a-z])", r"\\le "),
        (r"\\[lg]e(q|qslant)?(?![a-z])", "="),
        (r"\\le(q|qslant)?(?![a-z])", "<"),
        (r"=(?!\d)", r"\\le "),
        (r"=(?!\d)", r"\\ge "),
    ],
    "operator": [
        (r"\\max", r"\\min"),
        (r"\\rVert_[12]", r"\\rVert_\\infty "),
        (r"\\rVert_(2|\\infty)", r"\\rVert_1"),
    ],
}
REMARK = r"&&|& \\mbox|\\label|$"


def slipped(line, random):
    """The line with one edit of its formula, each kind of slip being as likely as another."""
    end = re.search(REMARK, line).start()
    kinds = [
        [
            line[: found.start()] + found.expand(new) + line[found.end() :]
            for old, new in rules
            for found in re.finditer(old, line[:end])
        ]
        for rules in SLIPS.values()
    ]
    return random.choice(random.choice([each for each in kinds if each]))
