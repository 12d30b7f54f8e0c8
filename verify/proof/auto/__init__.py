"""Automatic proof and counterexample search. Nothing here is trusted: the kernel checks it all."""

from verify.proof.auto.decision import decide

__all__ = ["decide"]
