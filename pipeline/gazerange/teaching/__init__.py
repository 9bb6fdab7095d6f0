"""Coding fixations by key presses: which to ask about next, and how accurate the labels now are."""
