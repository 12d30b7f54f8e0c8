"""All the words that the statement of a checked theorem may have.

None of them denies, hedges, offers an alternative, or says that something holds only in part. They
are searched in a sentence whose formulas have these letters: C concludes, H supposes, E defines,
K tells a kind, N only names, and L is a reference. P is a word of a phrase such as "is convex".
"""

from certiform.verify.review.context.sentences import words

_NAMING = (
    r"gradient norms?|the|an?|its|their|our|this|of|in|on|by|at|to|-|iterates?|iterations?"
    r"|steps?|rounds?|times?"
    r"|sequences?|points?|functions?|objective|loss|cost|numbers?|total|horizon|sgd|gd|vanilla|plain"
    r"|stochastic|gradients?|descent|algorithm|method|updates?|rule|scheme|recursion|equation|eq"
    r"|generated|produced|computed|obtained|defined|given|run|running|runs|applied|started|starting"
    r"|initial|initiali[sz]ed|from|fixed|deterministic|step ?sizes?|size|length|learning|rates?"
    r"|constant(?= step| learning)|parameters?|outputs?"
    r"|resulting|corresponding|average|averaged|expected|squared|euclidean norm"
    r"|last|final|gap|error|distance|sub ?optimality|optimality|non ?convex|arbitrary|real"
    r"|two|three|first|both|simple|basic|classical|usual|consecutive|successive|procedure"
    r"|process|trajectory|choice|schedule|initiali[sz]ation|above(?= algorithm| method)"
)
NAMING = words(f"(?:{_NAMING}) ")
"""These only call a thing by its name, wherever they stand."""
LOADED = words(
    r"(?:(?<!step )(?:size|length)|(?<!learning )rates?|distance|error|gap|loss|cost|total|horizon"
    r"|times?|numbers? of|outputs?|averaged?|expected|squared|norms?|\w*optimality|last|final) "
)
"""Of those, these may tell the reader a sign or a value, which a counterexample would lack."""
OF_A_METHOD = words(
    "(?:iterates?|sgd|gd|descent|algorithm|method|updates?|rule|scheme|recursion"
    "|generated|produced) "
)
"""And these an update rule."""
NARRATING = words(
    r"(?:minimi[sz](?:e|ing)|problem|performs?|sets|starts|study|goal|throughout|compute|sizes"
    r"|expectation(?= given F )) "
)
"""Outside a statement, these add nothing either."""
_EXACT = (
    r"be|is|are|being|ha(?:s|ve|ving)|holds?|true|satisf\w+|that|such|with|for|all|any|every|each"
    r"|so(?= that)|denotes?|chosen|set|used?|uses|over|assumptions?"
    r"|conditions?|following|ie|namely|we|it|us"
)
SUPPOSING = words(f"(?:{_EXACT}) ")
"""In a hypothesis, these only join its formulas and its phrases."""
EXACT_PHRASE = words(
    r"(?:smooth|lipschitz|continuous|constant|convex|strongly|differentiable|bounded|below|lower"
    r"|positive|non ?negative|non|negative|zero|nonzero|integers?|vectors?|scalars?|reals|global"
    r"|minimi[sz]er|unbiased|estimat\w+|variance|most) "
)
"""The words of the phrases that are read with nothing lost."""
RESTRICTING = words(
    r"(?:above|same(?= assum| cond| hypo| set| nota)|previous|preceding|stated"
    r"|standing|standard|these|smallest|best|count|employ\w*|equipped"
    r"|as|setting|setup|notation"
    r"|hypothes[ie]s|lemma|theorem|proposition|corollary|definition|section|problem|force|met"
    r"|fulfilled|constants?|universal|absolute|known|finite|closed|proper|compact|twice|strictly"
    r"|continuously|globally|unique|random|randomness|independent(?:ly)?|identically|distributed|iid"
    r"|drawn|sampled?|samples|uniform(?:ly)?|noise|oracle|mean|moment|second|expectations?|taken"
    r"|respect|conditional|conditioned|past|history|variables?|matri(?:x|ces)|symmetric|definite"
    r"|semi|semidefinite|concave|monotone|(?:non)?(?:in|de)creasing|optim(?:al|um)|minim(?:al|um)"
    r"|infimum|value|valued|bound|solution|subgradient|projection|onto|diameter|modulus|smoothness"
    r"|natural|index|batch|mini|minibatch|access|budget|accuracy|target|tolerance|according|via"
    r"|performed|executed|whose|nonempty|empty|level|order|described|place(?! of)) "
)
"""In a hypothesis these can only add to it. So a proof stands, and a counterexample does not."""
DESCRIBING = words(
    r"(?:throughout|paper|work|analysis|simplicity|always|sense|words|other|means?|meaning|say"
    r"|equivalently|formally|specifically|moreover|make|made|require[sd]?|assumed|returns?|provides?"
    r"|quer(?:y|ies|ied)|available|property|properties|inequalit(?:y|ies)|bounds|variances|moments"
    r"|unbiasedness|boundedness|conditionally|filtration|algebra|sigma|attains?|attained|admits?"
    r"|exists?|which|both|two|its|pair|space|domain|input|current|i+|iv|uniformly|grows?) "
)
"""An assumption may have these too beside a formula."""

_RESULT = (
    "(?:(?:convergence|descent|upper) )?"
    "(?:bound|inequalit(?:y|ie)|guarantee|estimate|rate|result)s?"
)
_FOLLOWING = rf"(?:the (?:following (?:{_RESULT} )?|{_RESULT} ))"
_CLASSES = {
    # At each word the first that matches counts.
    "aside": (
        "(?<=L )(?:, )?respectively $",
        "(?:sufficiently (?:small|large)|(?:small|large) enough) (?:so |such )?(?=that H )",
        r"^\( (?:(?:main|result|convergence|of|sgd|descent|lemma) )+\) ",
        r"(?:, )?where (?:the|all) expectations? (?:is|are) (?:taken )?"
        "(?:over|with respect to|wrt) "
        r"(?:(?:all|the|of|in|random\w*|algorithm|sgd|noise|stochastic|gradients?|samples|N) )+$",
        r"\( (?:i+|iv|v|[a-eN1-9]) \) |\( (?:sgd|gd) \) |almost surely |a\.s ",
        "(?:, )?in expectation (?:, )?(?=(?:: )?C )",
        r"(?:\( )?(?:but )?(?:possibly|not necessarily|potentially) (?:non ?)?convex (?:\) )?",
    ),
    "reference": (
        r"\( (?:see |cf )?(?:(?:eq|equation|algorithm|assumption) )?(?:L|[a-z]\d+) \) ",
        r"L |[a-z]\d+ ",
    ),
    "adding": (
        r"(?:, )?(?:also|further|additionally|in addition) (?:, )?",
        "(?<=if )(?:, )?(?:moreover|furthermore) (?:, )?",
    ),
    "next": ("moreover |furthermore |finally |now ",),
    "hence": (
        "in particular |hence |thus |therefore |consequently |as a (?:consequence|result) ",
        "(?:more )?(?:specifically|precisely) ",
        "(?<=C )(?:, )?(?:so that|so|ie|that is|which (?:implies|gives)) ",
    ),
    "then": ("then ",),
    "exists": ("there (?:exists?|is|are) |(?:for|and) some ",),
    "let": (
        "(?:we )?(?:let|suppose|assume|consider|fix|choose|pick|take|define|write) |^(?:we )?run ",
        "^(?:we )?(?:set|denote|apply|use|select|put) ",
    ),
    "if": (
        "(?:if|when(?:ever)?|provided(?: that)?|[as][so] long as|assuming(?: that)?) "
        "(?:(?:we|one) (?:also |further )?(?:choose|pick|take|set|select|apply|fix|assume)s? )?",
    ),
    "where": ("where |^here ",),
    "has": (
        rf"(?:we|one) (?:then |also )?(?:ha(?:ve|s)|gets?|obtains?|finds?|concludes?) "
        f"{_FOLLOWING}?",
        rf"(?:it |there |{_FOLLOWING})(?:holds?|follows|is (?:true|valid|satisfied)) ",
    ),
    "verb": (
        rf"{_FOLLOWING}(?=(?:: )?C )",
        rf"(?:the )?{_RESULT} (?=C (?:holds?|is (?:true|valid|satisfied)) )",
        rf"(?:(?:satis|veri)f(?:y|ies)|guarantees?|achieves?|obeys?|yields?|ensures?|gives"
        r"|enjoys?|attains?|leads? to|results? in|exhibits?|admits?|provides?|fulfill?s?|meets?) "
        f"{_FOLLOWING}?",
        "(?:is|are) such that (?=(?:, )?(?:C|for) )",
        r"(?:generate|produce)s? (?:an? |the )?(?:iterates|sequence) (?:N )?"
        "(?:such that|satisfying|that satisf(?:y|ies)|for which) ",
        "converges? (?:as follows|(?:in|at|with) the (?:following )?(?:sense|rate)) ",
        rf"(?:(?:is|are|can be) (?:upper )?bounded |we (?:can )?bound (?:(?:{_NAMING}) )+)"
        "(?:as follows|as|by) (?=(?:: )?C )",
    ),
    "under": ("under ",),
    "for": (
        "(?:over|of) (?=H (?:iterations|steps|rounds) )",
        "for (?:all |any |every |each )?|with |after |using |every |any |each |^given ",
        "(?:by )?(?:choosing|setting|taking|picking) (?=[EHNP] |the |an? )",
    ),
    "formula": ("[CHEKNP] ",),
    "sign": ("[,:;] |and ",),
    "word": (r"\S+ ",),
}
PIECE = words(*(f"(?P<{name}>{'|'.join(patterns)})" for name, patterns in _CLASSES.items()))

IN_FORMULA = words(
    r"(?:and|for|all|any|every|each|if|when(?:ever)?|provided|that|where|with|almost|surely|a s) "
)
"""What may stand between the relations of one formula."""
