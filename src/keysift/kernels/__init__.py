"""Composes a generator, a format and a comparison into programs, and lays out the data that they read."""
