"""Pinned models. Only this package imports torch, and only once a model is loaded."""

from gazerange.models.management import fetch, pin, verify
from gazerange.models.management import list_models as list

__all__ = ["fetch", "list", "pin", "verify"]
