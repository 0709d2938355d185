"""Recognize people from a Kinect's depth stream alone."""
