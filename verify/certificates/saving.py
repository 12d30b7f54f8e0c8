"""From results to the proofs that a certificate holds."""

from collections.abc import Iterable
from pathlib import Path

from verify.certificates.document import Proof, save
from verify.certificates.proofs import written
from verify.proof.results import Result
from verify.user.reported import Reported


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
