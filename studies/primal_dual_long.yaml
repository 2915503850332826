title: The primal-dual methods with 3,000,000 samples
about: As the experiment primal_dual, with thirty times the samples and a wider choice of steps.
sweep:
  setting: average_reward
  env: [queue, riverswim, gap_copies]
  env.gap: 0.2
  budget: 3e6
  seeds: 10
cases:
  theory: {algo: [pi_learning_theory, mirror_descent_theory]}
  default: {algo: [pi_learning, mirror_descent]}
  tuned: {algo: [pi_learning, mirror_descent]}
  others: {algo: [plug_in, certified]}
select:
  - &steps
    where: {case: tuned, algo: pi_learning}
    over: {algo.primal_scale: [0.001, 0.01, 0.1, 1, 10], algo.dual_scale: [0.1, 1, 10, 100, 1000]}
    pick: lowest
    by: policy_loss
    seeds: 5
    screen: {seeds: 1, keep: 4}
  - <<: *steps
    where: {case: tuned, algo: mirror_descent}
    over: {algo.primal_scale: [0.001, 0.01, 0.1, 1, 10], algo.dual_scale: [3, 30, 300, 3000, 3e4]}
figures:
  primal_dual_long:
    {x: case, y: policy_loss, xlabel: "", yscale: linear, ylim: [0, null], by: [algo], columns: env}
