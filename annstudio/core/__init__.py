"""What every other layer shares: messages, errors, settings, tables and figures."""
