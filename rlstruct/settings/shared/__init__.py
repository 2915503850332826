"""What the games share: simulators, scoring and the interaction loop."""
