title: AdaMB+ on 200 seeds, to look for runs that lock onto a bad policy
sweep:
  setting: online
  env: [oil_shift, oil_noisy]
  env.dim: 2
  algo: adamb_plus
  episodes: 2000
  seeds: 200
figures:
  adamb_plus_seeds: {x: episode, y: regret, stat: max, ylabel: Regret of the worst seed}
claims:
  no_lock_in:
    says: The worst seed's regret grows more slowly than the episodes.
    source: Our method
    statistic: slope
    stat: max
    x: episode
    y: regret
    where: {episode: {min: 200}}
    each: [env]
    band: [null, 0.9]
