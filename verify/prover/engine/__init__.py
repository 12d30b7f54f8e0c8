"""The proof search: scopes, the registry of tactics, backtracking and written steps."""
