"""Hornet's block format and proof of work."""
