"""The formats of ZIP archives."""
