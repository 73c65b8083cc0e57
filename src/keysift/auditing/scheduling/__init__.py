"""Shares an audit's time among its steps and its groups of hashes."""
