"""Keeping names out of whatever is meant to be shared."""
