"""Prefect flows and the command line: thin callers of the gazerange library."""
