"""Whole databases, dumps and documents: sources that name their tables and columns themselves."""
