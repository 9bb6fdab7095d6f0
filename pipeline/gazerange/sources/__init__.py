"""Sources of labels. Each turns a recording's frames into scores for the scene's labels."""
