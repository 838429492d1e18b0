"""Many runs at once: comparing networks, and searching for the best."""
