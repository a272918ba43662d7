"""Judges a run from what its peers recorded. Nothing here knows a protocol."""
