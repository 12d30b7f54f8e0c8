"""The front end for plain text."""
