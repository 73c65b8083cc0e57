"""`keysift recover`: the search for one half-remembered password. See docs/recover.md."""
