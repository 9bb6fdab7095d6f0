"""What is in recordings and what is wrong with them, found quickly and without models."""
