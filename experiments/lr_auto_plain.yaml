title: LR-Auto on plain MDPs with a horizon, beside a learner that pools its samples
about: >
  The steps of these MDPs are all alike, with H = 10. Pooled EVI uses each sample at every step; LR-Auto does not.
  The pooled learners have nothing to tune.
sweep:
  setting: finite_horizon
  horizon: 10
  algo: [lr_auto, pooled_evi, pooled_svd_evi, evi]
  budget: = 10 * pairs * draws
  draws: [3, 15, 75]
  seeds: 10
cases:
  garnet: {env: garnet, env.states: 30, env.actions: 10, pairs: 300}
  riverswim: {env: riverswim, env.states: 8, pairs: 16}
  queue: {env: queue, pairs: 100}
  double_integrator: {env: double_integrator, env.grid: 8, env.actions: 20, pairs: 1280}
  tucker: {env: tucker_stationary, env.size: 40, pairs: 1600}
figures:
  lr_auto_plain:
    x: draws
    xlabel: Samples per pair and step
    columns: env
    by: [algo]
    panels: [{y: q_error}, {y: policy_loss}]
claims:
  full_rank_policy_loss: &ratio
    says: On Garnet and RiverSwim, LR-Auto has several times the policy loss of Pooled EVI.
    source: Ours
    statistic: ratio
    x: draws
    y: policy_loss
    where: {algo: lr_auto, case: [garnet, riverswim]}
    versus: {algo: pooled_evi}
    each: [case]
    band: [2.5, null]
  full_rank_q_error: {<<: *ratio, says: It has the larger Q error too., y: q_error, band: [1.2, null]}
  low_rank_policy_loss: &low_rank
    <<: *ratio
    says: Where Q is roughly low rank, it has no more policy loss than Pooled EVI, to within 15%.
    where: {algo: lr_auto, case: [queue, double_integrator, tucker]}
    band: [0.35, 1.15]
  low_rank_q_error: {<<: *low_rank, says: Their Q errors are about level there., y: q_error, band: [0.55, 1.5]}
  denoised_q_error: &denoised
    <<: *low_rank
    says: But pooling and denoising together have less Q error than LR-Auto there.
    y: q_error
    versus: {algo: pooled_svd_evi}
    band: [1, null]
  denoised_policy_loss:
    <<: *denoised
    says: On the two larger of those, they have less policy loss too.
    y: policy_loss
    where: {algo: lr_auto, case: [double_integrator, tucker]}
    band: [1.2, null]
