"""Slow, obvious readings of the rules. They share the product's random keys and none of its logic."""
