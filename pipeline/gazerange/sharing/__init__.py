"""Copies of recordings that are fit to share."""
