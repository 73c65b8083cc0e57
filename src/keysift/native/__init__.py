"""Host helpers over whole columns of strings, written for our own compiler and run without the GIL."""
