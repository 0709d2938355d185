"""Live sensors. Each driver runs in a process of its own, since they hang and crash."""
