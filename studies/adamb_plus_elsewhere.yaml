title: AdaMB+ against the tuned originals on other problems
sweep:
  setting: online
  env: oil_shift
  env.dim: 2
  algo: [adamb_plus, adaql, adamb]
  episodes: 2000
  seeds: 10
cases:
  dear_shift: {env.alpha: 0.5}
  dear_noisy: {env: oil_noisy, env.alpha: 0.5}
  free_noisy: {env: oil_noisy, env.alpha: 0}
  quadratic: {env.survey: quadratic}
  reward_noise: {env.reward_noise: 0.1}
  loud_rewards: {env.reward_noise: 0.5}
  needle: {env.dim: 1, env.sharpness: 10}
  fine_needle: {env.dim: 1, env.sharpness: 50}
  three_dimensions: {env.dim: 3}
  ten_steps: {env.horizon: 10}
  two_ambulances: {env: ambulance, env.units: 2}
  shifting_calls: {env: ambulance, env.calls: shifting}
  stay_put: {env: ambulance, env.alpha: 1}
  free_moves: {env: ambulance, env.alpha: 0, env.calls: uniform}
select:
  - &tuning
    where: {algo: adaql}
    over: &trees
      algo.scaling: [auto, 0.03, 0.06, 0.1, 0.15, 0.3]
      algo.bias: [0.25, 1, 2]
      algo.action: [centre, random]
    pick: lowest
    by: regret
    seeds: 10
    screen: {seeds: 2, keep: 4}
  - <<: *tuning
    where: {algo: adamb}
    over: {<<: *trees, algo.scaling: [auto, 0.05, 0.1, 0.2, 0.3, 0.7], algo.bias: [0, 0.5, 2]}
claims:
  no_worse: &no_worse
    says: AdaMB+ is no worse than the better tuned original.
    source: Our method
    statistic: ratio
    y: regret
    where:
      algo: adamb_plus
      episode: last
      case: [dear_shift, dear_noisy, free_noisy, quadratic, reward_noise, needle, three_dimensions, ten_steps,
             two_ambulances, shifting_calls, stay_put, free_moves]
    versus: {algo: [adaql, adamb]}
    best_of: algo
    each: [case]
    band: [null, 1]
  draws:
    <<: *no_worse
    says: It is no worse under loud reward noise, or on a very narrow deposit. In fact it only draws level.
    where: {algo: adamb_plus, episode: last, case: [loud_rewards, fine_needle]}
