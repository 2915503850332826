"""What the average-reward learners share."""
