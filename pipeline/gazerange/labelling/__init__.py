"""The stages that turn recordings into a run."""
