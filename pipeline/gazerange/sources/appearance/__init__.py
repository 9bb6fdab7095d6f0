"""Labels from how things look: describe what lay at the gaze once, then classify the descriptions."""
