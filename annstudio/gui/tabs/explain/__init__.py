"""The pages of the Explain tab."""
