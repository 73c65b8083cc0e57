"""What keysift keeps on this machine: the list of it, and its removal. See docs/sessions.md."""
