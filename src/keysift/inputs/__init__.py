"""Reads the user's files: hash lists and wordlists."""
