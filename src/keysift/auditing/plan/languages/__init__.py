"""Words in languages other than English, and the choice among those languages."""
