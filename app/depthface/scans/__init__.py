"""Point clouds and meshes, turned into the one frame type."""
