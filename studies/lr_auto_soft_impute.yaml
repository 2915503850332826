title: LR-Auto beside Soft-Impute EVI, tuned for each instance, budget and score
about: >
  The instances of lr_auto. Soft-Impute's share of sampled pairs and its threshold are chosen on pilot seeds, once
  for the Q error and once for the policy loss. LR-Auto is not tuned.
sweep:
  setting: finite_horizon
  env: [tucker, oil_grid]
  env.size: 100
  env.horizon: 5
  budget: [2e5, 1.4e6, 1e7]
  seeds: 10
cases:
  ours: {algo: lr_auto}
  for_q: {algo: soft_impute_evi}
  for_policy: {algo: soft_impute_evi}
select:
  - &tuning
    where: {case: for_q}
    over: {algo.observed: [0.5, 0.8, 1], algo.noise_scale: [0.25, 0.5, 0.75, 1]}
    pick: lowest
    by: q_error
    screen: {seeds: 2, keep: 3}
    seeds: 8
  - {<<: *tuning, where: {case: for_policy}, by: policy_loss}
figures:
  lr_auto_soft_impute:
    x: budget
    columns: env
    by: [algo]
    panels: [{y: q_error, where: {case: [ours, for_q]}}, {y: policy_loss, where: {case: [ours, for_policy]}}]
claims:
  q_error: &ratio
    says: Tuned Soft-Impute has the larger Q error, on average over the budgets.
    source: Ours
    statistic: ratio
    x: budget
    y: q_error
    where: {case: for_q}
    versus: {case: ours}
    each: [env]
    band: [1, null]
  policy_loss: {<<: *ratio, says: And the larger policy loss., y: policy_loss, where: {case: for_policy}}
