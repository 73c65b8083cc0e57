"""The formats of RAR archives."""
