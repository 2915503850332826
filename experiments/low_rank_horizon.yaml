title: Samples needed against the horizon, on a hard instance and on an easy one
about: >
  The budget that brings the Q error down to 0.25. On gamblers the returns vary as much as they can, so a bound can
  be met. Tucker instances mix fast, so growth is far below the bounds, and says nothing about them.
sweep:
  setting: samples_needed
  target: 0.25
  seeds: 10
cases:
  hard_lr_evi: &hard
    env: gamblers
    horizon: [16, 32, 64, 128]
    env.ruin: = 1 / horizon
    algo: lr_evi
    algo.anchors: 10
    algo.rank: 1
    start: = 20 * horizon ** 5
  hard_evi: &tabular
    env: gamblers
    horizon: [16, 32, 64, 128]
    env.ruin: = 1 / horizon
    algo: evi
    start: = 2000 * horizon ** 4
  hard_pooled: {<<: *tabular, algo: pooled_evi, start: = 2000 * horizon ** 3}
  hard_vr_qvi: {<<: *tabular, algo: vr_qvi, start: = 2e4 * horizon ** 3.3}
  value: &easy {env: tucker, env.size: 50, env.horizon: [2, 4, 8, 16, 32], algo: evi, start: = 8e4 * env.horizon ** 1.85}
  low_rank_value: {<<: *easy, algo: lr_evi, algo.anchors: 10, start: = 2.5e4 * env.horizon ** 1.5}
  policy: {<<: *easy, algo: mcpi, start: = 7e4 * env.horizon ** 3.5}
  low_rank_policy: {<<: *easy, algo: lr_mcpi, algo.anchors: 10, start: = 1.5e4 * env.horizon ** 3.4, seeds: 15}
figures:
  low_rank_horizon:
    y: needed
    stat: median
    by: [algo]
    fit: true
    xlabel: Horizon H
    ylabel: Samples needed for Q error 0.25
    panels:
      - {x: horizon, where: {env: gamblers}, title: "Hard: gamblers"}
      - {x: env.horizon, where: {env: tucker}, title: "Easy: Tucker"}
claims:
  lr_evi_power: &power
    says: With low-rank transitions and rewards, LR-EVI needs at most H^5 samples. Half a power is allowed for logarithms.
    source: Talk, Part II, summary of results, row 3
    statistic: slope
    stat: median
    x: horizon
    y: needed
    where: {case: hard_lr_evi}
    nominal: 5
    claimed: [null, 5.5]
  tabular_power:
    <<: *power
    says: Where the steps are alike, the best tabular rate is H^3, to within half a power. The plug-in method has it.
    source: Talk, Part II, sample complexity with a generative model
    where: {case: hard_pooled}
    nominal: 3
    claimed: [2.5, 3.5]
  vr_qvi_power:
    <<: *power
    says: So has the method of Sidford et al., in our reconstruction, with the same allowance.
    source: Talk, Part II, summary of results, row 5
    where: {case: hard_vr_qvi}
    nominal: 3
    claimed: [2.5, 3.5]
  evi_power:
    says: EVI draws afresh at each step, which costs one more power.
    source: Our finding
    statistic: slope
    stat: median
    x: horizon
    y: needed
    where: {case: hard_evi}
    band: [3.5, 4.5]
  lr_evi_slope: &slope
    says: On tucker, the samples of LR-EVI grow only about as H^1.6.
    source: Our finding
    statistic: slope
    stat: median
    x: env.horizon
    y: needed
    where: {case: low_rank_value}
    band: [1.25, 1.85]
  lr_mcpi_slope: {<<: *slope, says: Those of LR-MCPI grow about as H^3.4., where: {case: low_rank_policy}, band: [3.1, 3.7]}
  evi_slope: {<<: *slope, says: Those of EVI grow about as H^1.85., where: {case: value}, band: [1.7, 2.0]}
  mcpi_slope: {<<: *slope, says: Those of MCPI grow about as H^3.5., where: {case: policy}, band: [3.3, 3.7]}
