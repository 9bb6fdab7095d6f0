"""Pinned models. Only this package imports torch."""
