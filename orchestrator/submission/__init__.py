"""Putting files on a Stardust ledger, and measuring how best to cut them into blocks."""
