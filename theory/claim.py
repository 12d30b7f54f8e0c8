"""What a page of the theory is written with: claims, and the reasons of their proofs."""

from certiform.verify.kernel.points import Listed as Listed
from certiform.verify.language.claims import Citation as Citation
from certiform.verify.language.claims import Claim as Claim
from certiform.verify.language.claims import listed as listed
from certiform.verify.language.hints import Diagonal as Diagonal
from certiform.verify.language.hints import Law as Law
from certiform.verify.language.hints import Reason as Reason
from certiform.verify.language.hints import Rewrite as Rewrite
from certiform.verify.language.hints import Rising as Rising
from certiform.verify.language.hints import Step as Step
from certiform.verify.language.hints import Summed as Summed
from certiform.verify.language.hints import Surely as Surely
from certiform.verify.language.hints import TextbookFact as TextbookFact
from certiform.verify.language.hints import Use as Use
from certiform.verify.language.reading import Recursion as Recursion
