"""Turns a folder of results into one page and its figures. It reads the folder, and runs nothing in it."""
