"""What the angle between the eyes says about viewing distance."""
