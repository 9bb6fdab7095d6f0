"""Scene motion, and the keyframes that follow from it."""
