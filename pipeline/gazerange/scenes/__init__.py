"""Scene files: what to look for, and how far away it is."""
