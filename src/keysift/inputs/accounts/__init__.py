"""Reads hash lists and account stores into targets."""
