"""`prove`, for scripts and notebooks."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from certiform.verify.checking.checker import Checker
from certiform.verify.checking.provers import SECONDS, Settings, start_early
from certiform.verify.checking.results import Result
from certiform.verify.language.claims import Claim, Formulas, Steps, Uses, listed
from certiform.verify.language.reading import Formula


def prove(
    claim: Claim | Formula,
    given: Formulas = (),
    *,
    id: str | None = None,
    variables: Mapping[str, str] | None = None,
    uses: "Uses | None" = None,
    steps: Steps | None = None,
    recurrence: Formulas | None = None,
    closed_form: Formulas | None = None,
    expect: str | None = None,
    title: str | None = None,
    timeout: float = SECONDS,
    jobs: int | None = None,
    cache: bool = True,
) -> Result:
    """Prove or refute a `Claim`, or a formula with the other arguments of one.

    >>> from certiform import prove
    >>> prove("(1 - x)^n <= 1", ["0 <= x <= 1", "n >= 0"], variables={"n": "integer"})
    proved    claim

    `given` adds to a claim's own hypotheses, and its other arguments replace the claim's.
    `timeout` is a hard limit in seconds of CPU time, for this claim and for each that it uses.
    Those are proved first, `jobs` at a time. With `cache=False` no proof is stored or recalled.
    """
    settings = Settings(timeout, jobs, cache, "prove(..., timeout=SECONDS)")
    start_early()
    claim = claim if isinstance(claim, Claim) else Claim(claim)
    keys: dict[str, Any] = {
        "given": [*listed(claim.given), *more] if (more := listed(given)) else None,
        "id": id,
        "variables": variables,
        "uses": uses,
        "steps": steps,
        "recurrence": recurrence,
        "closed_form": closed_form,
        "expect": expect,
        "title": title,
    }
    changes = {key: value for key, value in keys.items() if value is not None}
    return Checker(settings).result(replace(claim, **changes) if changes else claim)
