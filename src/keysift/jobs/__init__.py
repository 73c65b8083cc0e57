"""A job in, a stream of events out. It knows nothing of the terminal."""
