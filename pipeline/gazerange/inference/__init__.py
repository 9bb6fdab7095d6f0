"""Requests about a video's frames, answered from the cache or else by running models."""
