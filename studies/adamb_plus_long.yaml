title: AdaMB+ at 100,000 episodes, against baselines tuned at that length
sweep:
  setting: online
  env: [oil_shift, oil_noisy]
  env.dim: 2
  env.alpha: [0.1, 0.5]
  episodes: 100000
  seeds: 10
cases:
  ours: {algo: adamb_plus}
  tuned: {algo: [adaql, adamb, unif_ql, unif_mb]}
select:
  - &tuning
    where: {algo: [adaql, adamb]}
    over:
      algo.scaling: [auto, 0.1, 0.15, 0.2, 0.3, 0.45, 0.6, 0.85]
      algo.bias: [0.5, 1]
      algo.action: &actions [centre, random]
    pick: lowest
    by: regret
    seeds: 5
    screen: {seeds: 1, keep: 3}
  - <<: *tuning
    where: {algo: [unif_ql, unif_mb]}
    over:
      algo.scaling: [0.03, 0.1]
      algo.points: [4, 6, 8, theory]
      algo.placement: [centre, edge]
      algo.action: *actions
figures:
  adamb_plus_long:
    x: episode
    y: regret
    by: [algo]
    columns: env
    panels: [{where: {env.alpha: 0.1}}, {where: {env.alpha: 0.5}}]
claims:
  half: &half
    says: AdaMB+ has under half the regret of the better tuned original.
    source: Our method
    statistic: ratio
    y: regret
    where: {algo: adamb_plus, episode: last}
    versus: {algo: [adaql, adamb]}
    best_of: algo
    each: [env, env.alpha]
    band: [null, 0.5]
  beats_grids:
    <<: *half
    says: It has less regret than the best tuned uniform grid.
    versus: {algo: [unif_ql, unif_mb]}
    band: [null, 1]
