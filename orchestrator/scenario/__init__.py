"""Scenarios: their schema, their files, and the plan of a run that follows from one."""
