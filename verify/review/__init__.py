"""Reviews a paper that has no marks: its structure, its context, premises and slips."""
