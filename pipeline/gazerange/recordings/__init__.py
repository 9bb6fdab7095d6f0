"""Reading eye trackers' recordings into one Recording type."""
