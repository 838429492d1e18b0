"""Networks whose units compete for each row."""
