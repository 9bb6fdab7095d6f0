"""Pure rules from gaze and objects to a label."""
