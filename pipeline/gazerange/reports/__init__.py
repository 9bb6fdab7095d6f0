"""Pages and videos made from results."""
