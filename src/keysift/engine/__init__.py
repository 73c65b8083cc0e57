"""Runs a search on devices that it doesn't trust. It knows no one format or back end."""
