"""Generated recordings with known truth."""
