"""The browser pages (annotate, review, teach) and their loopback server."""
