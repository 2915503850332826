"""What everything else stands on: errors, the registry, trials, kernels and fingerprints of code."""
