"""The formats of OpenDocument files."""
