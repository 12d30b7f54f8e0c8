"""Derives a line from its premises. It only proposes: the kernel checks each step."""
