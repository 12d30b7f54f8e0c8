"""One test for each claim of the catalogue. Their verdicts make the table at the end of a run."""

import pytest

from certiform.theory.catalogue import CLAIMS


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
def test_claim(claim, verdicts, certify):
    result = certify(claim)
    verdicts.append(result)
    assert result.verdict == claim.expect, result.detail
    if result.verdict == "proved":
        assert not result.detail, "a written step is not proved"
