"""`Claim` and `prove`, for scripts and notebooks."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from certiform.verify.checking.certificates.document import check_destination
from certiform.verify.checking.certificates.saving import save_certificate
from certiform.verify.checking.check import check_claim
from certiform.verify.checking.explanation import entry
from certiform.verify.checking.notebook import html
from certiform.verify.checking.prover import SECONDS, checked_seconds
from certiform.verify.checking.reported import Reported
from certiform.verify.errors import InputError
from certiform.verify.language.claims import Claim as Claim
from certiform.verify.language.claims import listed


@dataclass(frozen=True, kw_only=True, repr=False)
class Outcome(Reported):
    """What `prove` returns. It is true only if the claim is proved."""

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __repr__(self) -> str:
        return "\n".join(entry(self))

    def _repr_html_(self) -> str:
        return html(self)

    def explain(self) -> str:
        """The statement, the steps, and all that they rest on."""
        return "\n".join(self.explanation())

    def save(self, path: Path | str) -> None:
        """Write a certificate, for `certiform recheck`."""
        check_destination(Path(path))
        if not save_certificate(Path(path), [self]):
            raise InputError(f"{self.id} is {self.verdict}, so it has no certificate.")


def prove(claim: Any, given: Any = (), *, timeout: float = SECONDS, **keys: Any) -> Outcome:
    """Prove or refute a `Claim`, or a formula with the other arguments of one.

    `timeout` is a hard limit in seconds of CPU time, for this claim and for each that it uses.
    """
    if isinstance(claim, Claim):
        claim = replace(claim, given=[*listed(claim.given), *listed(given)], **keys)
    else:
        claim = Claim(claim, given, **keys)
    return _prove(claim, checked_seconds(timeout), {})


def _prove(claim: Claim, seconds: float, done: dict[Claim, Outcome]) -> Outcome:
    if claim not in done:
        read, used = claim, claim.lemmas
        if not all(isinstance(each, Claim | Outcome) for each in used):
            raise InputError("uses takes claims, or what prove returned for them.")
        lemmas = [
            each if isinstance(each, Outcome) else _prove(each, seconds, done) for each in used
        ]
        result = check_claim(read, lemmas, seconds, setting="prove(..., timeout=SECONDS)")
        done[claim] = Outcome(**{each.name: getattr(result, each.name) for each in fields(result)})
    return done[claim]
