defaults: [table1_factors, _self_]
title: The factors of the poster's Table 1, with five times the seeds for the primal-dual rows
cases:
  primal_dual: {seeds: 50}
