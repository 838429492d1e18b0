"""Pictures that several kinds share."""
