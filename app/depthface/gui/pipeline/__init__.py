"""Everything that happens off the window's thread: reading, recognizing and the disk."""
