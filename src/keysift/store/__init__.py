"""What keysift keeps between runs: the potfile and checkpoints."""
