"""What the report says of the two papers. A report on a user's file never loads them."""

from certiform.theory.direction import toy
from certiform.theory.specgd import model

LETTERS = {
    model.PAPER.title: "There are k classes in d dimensions. Class c has the prior p(c), its mean "
    "is a column of M, and m is a rarest class. The noise variance, the paper's σₓ², is v. The "
    "step size is η. A function's argument is often set as a subscript.",
    toy.PAPER.title: "There are n points, the columns of X, in d dimensions. The batch size is b, "
    "and k counts epochs. The step size is η, or η₂ once it has decayed.",
}
