"""Measured submissions, and the training that rests on them."""
