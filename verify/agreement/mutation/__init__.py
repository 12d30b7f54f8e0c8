"""Mutation: whether the proofs and the agreement checks notice an altered formula."""
