"""The `depth` rule: labels from metres at the gaze."""
