"""From a depth frame to aligned face maps."""
