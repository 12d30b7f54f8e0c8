"""What a paper states, in which role, and where each statement is in force."""
