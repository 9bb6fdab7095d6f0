"""Comparing back ends on the same people, by a fixed protocol."""
