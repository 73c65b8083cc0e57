"""Hashes and ciphers over symbolic words, each in the order of its specification."""
