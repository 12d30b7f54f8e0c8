"""Proposes proofs and witnesses to the kernel. Nothing here is trusted."""
