"""Networks that search for a low energy with the help of chance."""
