"""The words that set a sentence's mood, quantify, or cast doubt.

They are searched in a `Sentence.text`, in which F, S, R and D are formulas and L is a reference.
"""

from certiform.verify.review.context.sentences import words

_OPENING = r"(?:^|(?<=[,;:(] )|(?<=and )|(?<=then )|(?<=now )|(?<=next )|(?<=first ))"
_VERB = rf"(?:{_OPENING}|(?<=we )|(?<=us )|(?<=also )|(?<=to )|(?<=can )|(?<=by ))"
_SHOW = "(?:show|prove|verify|check|establish|ensure|guarantee) "
_CUES = {
    # At each word the first that matches counts. Most are named after the mood that they start.
    "neutral": (
        "if and only if |only if |(?:even|as) (?:if|when) |(?:if|when) we (?!have)|when \\w+ing ",
        f"(?:easy|hard|difficult|simple|straightforward|possible) to {_SHOW}",
        "as (?:follows|well|before|above|in|desired|claimed) |let us |lets ",
        r"(?:can|may) (?:be )?(?:re)?writ\w+ |with (?:respect|equality|high|(?:\w+ )?probability) ",
    ),
    "want": (
        r"(?:want|wish|need|aim|going|remains?|suffices?|sufficient|enough|like|goal is|left|have"
        rf"|order|seek|try) to (?:\w+ly )?(?:{_SHOW}|have )",
        rf"(?:will|shall|now|first|next|must|we) (?:{_SHOW}|claim )|to {_SHOW}",
        r"(?:we|to) (?:\w+ )?(?:require|need|want) |requires |requiring |equivalent to ",
        "it (?:suffices|is enough|is sufficient) (?:that|if) |to (?:show|prov)ing ",
        r"(?:goal|aim|task) is to (?:find|compute|reach|output) |we (?:seek|look for) ",
    ),
    "suppose": (
        "suppos(?:e|ed|ing) |assumes? |(?<!we )(?<!have )assumed |impose ",
        "(?:are|is) (?:always )?taken to ",
        r"induct\w+ (?:hypothesis|assumption) (?:is that |states that |is (?=[RD] )|: )",
    ),
    "let": ("let |^run |^throughout (?!th[ei]s? proof)", f"{_VERB}(?:fix|consider) "),
    "define": (
        r"(?:re)?defin(?:e|ing) |denot(?:e|es|ing) (?:by )?|abbreviat\w+ |shorthand ",
        r"(?:defin|denot)ed (?=(?:(?!L )\S+ ){0,3}?[RD] )",
        f"{_VERB}(?:write|writing|introduce|introducing) ",
    ),
    "choose": (
        rf"{_VERB}(?:set|setting|choose|choosing|take|taking|pick|picking|select|selecting|put"
        r"|putting|letting|substitut\w+|plug\w*|insert\w*|replac\w+) ",
        "(?:the|our) choice (?:of )?(?=R )",
    ),
    "where": ("where |^here |in which (?!case)",),
    "when": (
        "if , (?:in addition|additionally|moreover|further(?:more)?|instead) , ",
        "if |when(?:ever)? |provided |[as][so] long as |assuming |under ",
        r"in (?:the )?(?:\w+ )?case (?:of |that |where |when |(?=[SR]))",
        "condition(?:ed|ing)? on (?:the event )?(?:that )?(?=[SR] )",
        "on the event (?:that |(?=[FSR]))|(?:as soon as|once|until) (?=[SR] )",
        r"(?:in|on) the (?:\w+ )?(?:regime|interval|range|region) (?:where |(?=[SR]))",
    ),
    "for": (
        "^given (?!that )",
        r"^for (?=an? |(?:\w+ ){0,3}[FSR] )|for (?=(?:an? )?(?:F - |strongly )*(?:convex|smooth) )",
    ),
    "with": ("with (?!D )|using (?:an? |the )?(?:constant |fixed )?(?=step|learning)",),
    "recall": (r"recall\w* |(?:well|is) known that ",),
    "reason": (
        "since |because |due to |thanks to |owing to |in view of |the fact that |us(?:ed|es|ing) ",
        "we use |given that |assumed |appl(?:y|ying|ied) ",
        f"{_OPENING}(?:by |from (?!an? |[FSR] )|as (?=[FSR] )|combining |summing )",
    ),
    "then": ("then ",),
    "infer": (
        "hence |thus |therefore |consequently |so (?!that)|clearly |in particular |in which case ",
        r"impl(?:y|ies|ying) |giv(?:es|ing) |yield(?:s|ing)? |shows? |says |it follows |becomes ",
        r"obtain\w* (?!by )|get |conclude |deduce |arrive |leads? to |results in |simplifies ",
        r"we (?:\w+ )?(?:find|see|know) |(?:not(?:e|ing|ice)|observ(?:e|ing)) (?:\w+ )?that ",
        r"rearrang\w+ ",
    ),
    # These infer only once something has been stated.
    "weak": (r"so that |(?:we|one) (?:\w+ )?ha(?:ve|s) |(?:it|there|the following) holds ",),
    "verb": (
        "satisf(?:y|ies) |converges? |guarantees? |achieves? |ensures? |attains? |enjoys? |obeys? ",
        "generates? |produces? |returns? |outputs? |plays |sets |has |is |are ",
    ),
    "stop": ("[,;:)] |D |that ",),
}
CUE = words(*(f"(?P<{name}>{'|'.join(patterns)})" for name, patterns in _CUES.items()))
GIVES_REASON = words(
    r"(?:(?![RSD] )\S+ ){0,9}?(?:used?|uses|follows?|holds|due|because|since|comes|appl\w+"
    r"|(?:in)?equalit\w+|line|estimate|(?:first|second|third|last|final) step) "
)
"""What follows the "where" of a reason, and not that of a definition."""

_NOUNS = r"(?:(?!of |and |we |the |that |is )[a-z]\w* |F - ){0,4}"
_ALL = "(?:all|any|every|each|(?:an )?arbitrary) "
_MORE = (
    rf"(?:(?:, )?and (?:for )?(?:{_ALL})?(?:(?!that |the )[a-z]\w* ){{0,2}}[FS] "
    rf"|, [FS] (?=, |and |$)|, {_ALL}{_NOUNS}[FS] )*(?! ?(?:is|are|be|has) )"
)
EACH = words(
    rf"(?:(?:for|at|in|over|on|given|and) {_ALL}(?:number of )?{_NOUNS}[FSR] |for [SR] "
    r"|(?:after|first|over|of) S (?=(?:iteration|iterate|step|round)s )"
    r"|(?:for|at|in) (?:the )?(?:round|iteration|step|time|epoch|integer)s? [SR] )"
    rf"(?<!and each F ){_MORE}(?:(?:such that|with|satisfying) [SR] (?:and [SR] (?=, |we |it ))?)?"
)
_EXTREME = "(?:first|last|smallest|largest|earliest|latest) "
_SUCH = "such that |with |for which |at which |when |where |satisfying "
SOME = words(
    r"(?:there (?:exists?|is|are|must (?:be|exist)) |can (?:find|choose|pick) "
    r"|for (?:some|a (?:known|certain|suitable|single)|(?:infinitely |finitely )?many|most"
    r"|(?:at least |exactly )?one) )"
    rf"{_NOUNS}[FS] {_MORE}",
    rf"(?:[FS] (?:be|is|denotes?) the {_EXTREME}|the {_EXTREME}{_NOUNS}[FS] (?={_SUCH}))"
    rf"(?:(?:[a-z]\w* )?(?:[FS] )?(?={_SUCH}))",
)

SPELT_OUT = words(r"(?:ie|that is|namely|meaning|:) (?:\S+ ){0,12}?[RD] ")
"""A formula that says exactly what the words before it say."""

HARMLESS = words(
    r"(?:but )?(?:not necessarily|possibly|potentially|maybe|need not be) (?:non )?\w+ ",
    "without (?:any )?loss of generality |not only |(?:equal|than) or (?:equal )?",
    "or (?:, )?equivalently |(?<=D )(?:, )?or (?=D |for |in other )|see (?:, )?eg ",
    r"unless (?:\w+ otherwise|otherwise \w+) |(?:may|can) assume |with(?:out)? replacement ",
    r"\( (?:with|where|and|take|taking) [^()D]*(?:case|if|when) [^()D]*\) ",
    r"with equality [^()D]*(?:$|(?=\) ))",
    "(?:whether or not|regardless of|, as otherwise|, since otherwise) [^,D]*",
    rf"(?:set|ball|collection|number) of (?:all )?{_NOUNS}(?:[FS] )?(?:{_SUCH})[SR] ",
    "(?:(?<=be )|(?<=is )|(?<=define )|(?<=denote ))the event (?:F )?(?:that|by|where) [SR] ",
    rf"(?:point|solution) is an? (?:point|vector) [FS] (?:{_SUCH})[SR] ",
    "(?<=L )(?:, )?respectively (?=$)",
    "not (?:hard|difficult) |no (?:more|larger|greater) than ",
)
"""These state nothing that could be used, and cast no doubt on the rest."""
_CLAUSE = r"(?:(?!then |but |where |hence |thus |so |we |[,;:()] )\S+ )*"
_DENIED = (
    r"(?:not|never|without|no|dont|nor|than|instead of) (?:\w+ ){0,2}(?:assum|suppos|requir).*",
    "(?:for example|for instance|eg|such as|with equality|equality (?:holds|is|if)) [^)]*",
    "(?:(?<=[,(] )say|think of|by default) (?:, )?[SR] ",
    rf"(?:unlike|in contrast to) [^,]*(?:, (?:who|which) {_CLAUSE})?",
    "(?:is|are) (?:tight|attained|achieved) (?:if|when|for|at|by) .*",
    "^.*(?:only if|iff) .*",
    r"(?:drop|relax|remove|avoid|weaken|dispense)\w* (?:\w+ ){0,3}(?:assumption|requirement) .*",
    "either (?=\\( ).*|(?:one|some) of the following .*|(?:are|is) equivalent : .*",
    rf"(?:at least|exactly|only) one (?:of )?{_NOUNS}F (?:is|has|satisfies) {_CLAUSE}",
    r"^.*\b(?:tempt\w+|naively|(?:this|which) is (?:wrong|false|incorrect)) .*",
    rf"{_CLAUSE}(?:not|no|never|neither|nor|cannot|\w+snt|dont|fails?|false|violat\w+|unless"
    rf"|without|except|whether|even if|even when) {_CLAUSE}",
)
_HEDGED = (
    rf"{_CLAUSE}(?:may|might|could|would|often|typically|usually|sometimes|occasionally|roughly"
    rf"|approximately|nearly|asymptotically(?= unb)|ideally|permits?|allows?|at times) {_CLAUSE}",
    r"^(?!.* D ).*\b(?:(?:common|typical|popular|possible) choice|recovers?|corresponds? to"
    r"|reduces to|in (?:our|the|all) (?:experiments|simulations)|in practice) .*",
    r"^(?:at times|sometimes|occasionally|later) .*",
    r"^.*(?:some|several|certain|specific) (?:of \w+ )?(?:results|cases|settings|theorems) .*",
)
DENIED, HEDGED = [*map(words, _DENIED)], [*map(words, _HEDGED)]
"""Each is searched by itself, since their matches overlap."""
ALTERNATIVES = words("(?:one|some|either) of (?:the following|these) |(?:are|is) equivalent ")
"""A sentence with this announces a list, none of whose items is asserted."""
SETTINGS = words("(?:two|three|several|following) (?:cases|settings|scenarios|regimes|options) ")
"""So does this, outside of statements and proofs."""
ALTERNATIVE = words("either |or |respectively |resp ")
OTHER_WORK = words(
    r"(?:C|al|authors|they|literature|(?:prior|previous|existing|earlier|related|recent) \w+"
    r"|(?:most|many|other|classical|standard) (?:analyses|works|papers|proofs)) (?:\w+ ){0,2}?"
    r"(?:show|prove|assum|consider|stud|analy[sz]|propos|requir|use|establish|obtain|derive)\w* "
)

CHANCE = words(
    r"with (?:a )?(?:high |overwhelming )?probability (?!1 |one )(?:(?:\w+ ){0,3}?[FR] )?",
    "whp |wp F |eventually ",
    "(?:(?:sufficiently|suitably) (?:large|small)|(?:large|small) enough) "
    "(?!(?:so |such )?that [SR] )",
)
"""What is asserted beside one of these holds only on some event, or only in the end."""
PARTLY = words(
    r"(?:even|odd|(?:un)?successful|accepted|rejected|good|bad) (?:step|iteration|round)s? ",
    r"for (?:all |any |every )?(?:even|odd) [FS] |(?:during|in) the (?:\w+ ){1,2}phase ",
    r"(?:index|step|iteration) (?:that|which) (?:minimi|maximi|attain|achiev)\w+ ",
    "in (?:a|the|some) neighbou?rhood |on the (?:sub ?)?level set |^on F , ",
    r"(?:at|every|any|each) (?:an? |any |every )?(?:(?:stationary|critical|saddle) point"
    r"|local (?:min|max)\w+) F ",
)
"""What stands beside one of these is said of some steps or some points only."""
PARTICULAR = words(r"let (?P<name>F )be (?:an?|the) point (?:such that|with|where|satisfying) ")
EVENT = words("(?:on|under) th(?:e|is|at) (?:good )?event |condition(?:ed|ing)? on (?=[SR] )")
"""What is said beside this holds at some outcomes only, so it says nothing of a mean."""
ON_AVERAGE = words("in expectation |on average ")
IDLE = words(
    r"(?:[^a-z ]\S*|[a-z]|an|the|and|also|any|all|each|every|some|be|is|are|being|has|have|holds?"
    r"|that|this|these|such|which|whose|its?|their|we|us|one|there|exists?|let|suppos\w+|assum\w+"
    r"|if|when\w*|where|with|for|of|in|on|over|at|to|by|as|from|under|then|fix\w*|consider|given"
    r"|provided|long|so|defin\w+|denot\w+|writ\w+|sets?|setting|cho+s\w+|choice|tak\w+|pick|put"
    r"|us\w+|satisf\w+|following|further\w*|moreover|addition\w*|now|true|ie|a\.s|almost|surely"
    r"|i+|iv|arbitrary|constants?|parameters?|functions?|objective|loss\w*|costs?|components?"
    r"|points?|numbers?|sequences?|iterat\w+|rounds?|steps?|times?|sizes?|lengths?|stepsizes?"
    r"|initial\w*|start\w+|generated|produced|outputs?|returned|computed|obtained|run\w*|algorithm"
    r"|method|update\w*|rule|scheme|sgd|gd|stochastic|gradients?|descent|closed|proper|lower|semi"
    r"|continuous|subset|hypothes\w+|conditions?|lemma|theorem|proposition|corollary|definition"
    r"|eq\w*|inequality|problem|above|before|same|known|valued|average|variables?|horizon|case"
    r"|real|total|two|three|finite|meaning|always|throughout|henceforth|least|most|oracle|pair"
    r"|induct\w+|contradiction|sake|first|next|finally|will|can|attain\w+|unique|estimat\w+|both"
    r"|experts?|comparators?|competitors?|actions?|arms?|days?|index|indices|coordinates?|epochs?"
    r"|workers?|clients?|nodes?|agents?|players?|section|paper|work"
    r"|after(?= S )|instead|conversely|alternatively|hand|other|compact|map|mapping) "
)
"""Words that add nothing to the formulas and the phrases of a hypothesis."""
