"""The analyses of the GazeDepth paper, on labelled runs."""
