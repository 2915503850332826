defaults: [table1, _self_]
title: The poster's Table 1, with six times the seeds for the primal-dual rows
cases:
  primal_dual: {seeds: 60}
  primal_dual_long: {seeds: 60}
