"""Grounding DINO, which finds any phrase, and faster forms of its layers with the same outputs."""
