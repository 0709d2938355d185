"""Widgets draw what they are given and emit what the user wants. They compute and store nothing."""
