"""Networks that store patterns, and recall one from a damaged or partial copy."""
