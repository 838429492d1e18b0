"""Feed-forward networks with hidden layers."""
