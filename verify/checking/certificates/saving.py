"""From results to the proofs that a certificate holds."""

from collections.abc import Iterable
from pathlib import Path

from certiform.verify.checking.certificates.document import Proof, save
from certiform.verify.checking.certificates.proofs import written
from certiform.verify.checking.reported import Reported
from certiform.verify.checking.results import Result


def proofs_of(results: Iterable[Result]) -> list[Proof]:
    """The proofs of the decided claims and of all that they use, each once and in order."""
    proofs: dict[str, Proof] = {}
    for result in results:
        if isinstance(result, Reported):
            proofs.update(result.proofs)
        elif result.judgement and result.judgement.statement == result.statement:
            proofs.update(written(result.judgement))
    return list(proofs.values())


def save_certificate(path: Path, results: Iterable[Result]) -> bool:
    """Whether there was any proof to save. If not, `path` is left as it is."""
    if proofs := proofs_of(results):
        save(path, proofs)
    return bool(proofs)
