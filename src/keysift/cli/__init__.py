"""The command line: arguments, the terminal display, and JSON events."""
