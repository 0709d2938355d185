"""From face maps to names."""
