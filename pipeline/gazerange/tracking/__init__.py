"""Camera motion, and the frames that it spares the models."""
