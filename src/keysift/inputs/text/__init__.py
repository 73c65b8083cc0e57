"""Turns a file or a pipe into lines, however it was saved."""
