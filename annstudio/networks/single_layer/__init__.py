"""Networks with one layer of weights to learn."""
