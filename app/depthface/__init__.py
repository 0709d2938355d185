"""Recognize people from a Kinect's depth stream alone."""

import os

# ONNX Runtime reports its use to Microsoft unless this is set before it loads (see its Privacy.md).
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
