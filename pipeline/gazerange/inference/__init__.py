"""Questions about a video, answered from the store or else by running models."""
