"""What the online agents share."""
