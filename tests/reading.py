"""Short ways into the reader, for tests."""

from certiform.verify.language.elaborate.names import Context
from certiform.verify.language.reading import Reader


def read_claim(claim, variables=None, context=None, name="claim", **lists):
    keyed = {"claim": [claim], **lists}
    return Reader(keyed, variables or {}, context or Context()).whole(name)


def parse_formula(text, variables, implicit=False):
    """The term of one formula, as it is typed."""
    return read_claim(text, variables, Context(implicit)).statement.conclusion
