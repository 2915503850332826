title: The defaults of AdaQL and AdaMB, on problems that they were not tuned on
about: >
  The defaults were chosen on oil and oil_noisy. Beside them are a bonus that ignores the run's length, with random
  actions and AdaMB's running minimum; each of those two alone; and a bonus for steep rewards. For three problems that
  need exploration, add env=river,narrow_ridge,three_peaks --plugin studies/exploration.py.
sweep:
  setting: online
  env: [oil_shift, ambulance]
  algo: [adaql, adamb]
  episodes: [200, 2000, 20000, 100000]
  seeds: 10
cases:
  default: {}
  random_action: {algo.action: random, episodes: [2000, 20000]}
  monotone: {algo: adamb, algo.monotone: true, episodes: [2000, 20000]}
  steep: {algo.bias: 8, episodes: 100000}
  fixed_adaql: {algo: adaql, algo.scaling: 0.15, algo.action: random}
  fixed_adamb: {algo: adamb, algo.scaling: 0.3, algo.action: random, algo.monotone: true}
claims:
  no_lock_in:
    says: In the longest runs, even the worst seed's regret grows more slowly than the episodes.
    source: Our finding
    statistic: slope
    stat: max
    x: episode
    y: regret
    where: {case: default, episodes: 100000, episode: {min: 25000}}
    each: [env, algo]
    band: [null, 0.85]
