"""Reads wordlists, rules and masks, and builds an attack from them."""
