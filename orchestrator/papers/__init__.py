"""Reproduces the papers behind the algorithms. Each has a package of its experiments, claims and figures."""
