"""Programs whose table of accounts needs more than its columns' names to be read."""
