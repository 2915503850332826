"""What is measured of an instance, or of a game that is played elsewhere. Each runs as a setting does."""
