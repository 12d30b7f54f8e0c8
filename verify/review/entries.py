"""A paper as a list of what it states: each link of its displays, and each fact of its prose."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from certiform.verify.language.syntax import Node
from certiform.verify.language.tex.source.document import Display
from certiform.verify.language.tex.tokens import Token

Role = Literal["assumption", "definition", "remark", "claim"]
"""A definition or an update rule gives a name its meaning. A remark is asserted in the prose, and
is not judged. Only the links of a display, and the conclusion of a statement, are claims."""
GIVEN = "assumption", "definition"
"""The roles of what a paper does not claim."""


class Parsed(NamedTuple):
    """One relation of a display or of an inline formula."""

    sign: Token
    formula: Node | None
    """A relation, or a membership. It is None if it cannot be read."""
    problem: str = ""
    """Why it cannot be read, in a sentence."""
    conditions: Sequence[Node] = ()
    """Under which it is stated, as after a closing \\forall or "if". A bare name is quantified."""
    continues: bool = False
    """Whether its left side is the right side of the one before."""
    arrow: Literal["", "implies", "iff"] = ""
    """The arrow that stands between the formula before and the chain that this one begins."""
    left: Sequence[Token] = ()
    right: Sequence[Token] = ()
    """The two sides, as they are typed."""


@dataclass(eq=False)
class Passage:
    """A statement with its proof, a definition, an algorithm, or a section's running text."""

    kind: Literal["text", "statement", "assumption", "definition", "algorithm"]
    title: str = ""
    """As a reader would call it, such as "Lemma 2"."""
    labels: Sequence[str] = ()
    at: Token | None = None
    hypotheses: list["Entry"] = field(default_factory=list, repr=False)
    """What it supposes and defines itself. `Paper.rests_on` adds what is in force around it."""
    conclusions: list["Entry"] = field(default_factory=list, repr=False)
    proof: list["Entry"] = field(default_factory=list, repr=False)
    """All the entries of its proof."""


@dataclass(eq=False)
class Entry:
    at: Token
    """The symbol of its relation, or the formula that its phrase is about."""
    role: Role
    formula: Node | None
    """None if it cannot be read. A phrase such as "f is convex" is a `property` or a `kind`."""
    passage: Passage
    problem: str = ""
    conditions: Sequence[Node] = ()
    """Those of `Parsed`, and those of its own sentence, its loop and its case that end with it."""
    arbitrary: Sequence[Node] = ()
    """The names for all of whose values it is stated, by a "for all" or as a lemma's variables."""
    is_conclusion: bool = False
    """Whether it is what a statement claims, and no line of its proof. A fact that the paper
    quotes or recalls is one too, though its role is that of an assumption."""
    is_asserted: bool = True
    """It is not if it is only wanted, denied or hedged. Then it is no premise elsewhere."""
    cites: Sequence[str] = ()
    """The labels that its own row, and then the sentences around it, refer to."""
    labels: Sequence[str] = ()
    """Its own: those of its row or its chain, and for a conclusion those of its statement."""
    words: str = ""
    """What it says, as it is typed: its LaTeX, or its phrase."""
    display: Display | None = None
    link: Parsed | None = None
    """These two are None for a fact of the prose."""
