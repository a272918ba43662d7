"""Runs a plan: links, clocks, hosts and Ray."""
