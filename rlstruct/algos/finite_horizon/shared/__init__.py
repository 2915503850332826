"""What the finite-horizon learners share."""
