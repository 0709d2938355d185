"""One reader for each kind of depth file. Each is imported only when such a file is opened."""
