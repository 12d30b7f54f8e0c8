"""Every claim, in reading order."""

from theory.claim import Claim
from theory.specgd import losses

CLAIMS: tuple[Claim, ...] = (*losses.CLAIMS,)
