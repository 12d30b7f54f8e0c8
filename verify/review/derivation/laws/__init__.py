"""The textbook inequalities that a paper uses without a word, at the terms in sight."""
