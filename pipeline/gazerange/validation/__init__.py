"""Automatic labels against people's, and people against each other."""
