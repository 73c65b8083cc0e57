"""What differs between Linux, macOS and Windows: private files, child processes, and the user's shell."""
