"""From a table and a network to a trained model and a verdict."""
