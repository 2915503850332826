title: PPO with as much tuning as the others
sweep:
  setting: online
  env: oil_noisy
  env.dim: 2
  env.reward_noise: 0.1
  env.alpha: 0.1
  episodes: 2000
  algo: ppo
  seeds: 20
select:
  - where: {algo: ppo}
    over:
      algo.learning_rate: [0.001, 0.003, 0.006, 0.01, 0.02]
      algo.deviation: [0.1, 0.15, 0.25, 0.35, 0.5]
      algo.rollout: [125, 250]
    pick: lowest
    by: regret
    seeds: 10
    screen: {seeds: 2, keep: 5}
