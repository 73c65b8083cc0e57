"""One reader for each kind of source. A module here that has a `READER` is found by itself."""
