"""Labels to and from other tools: ELAN, BORIS, BIDS and Neon."""
