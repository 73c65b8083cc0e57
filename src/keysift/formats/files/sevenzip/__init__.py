"""The format of 7z archives."""
