"""The formats of PDF files."""
