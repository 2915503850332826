title: Cases, a selection and claims
sweep: {setting: average_reward, env: garnet, env.states: 5, algo: [wbg, plug_in], budget: [10, 1e3, 1e4, 1e5], seeds: 6}
cases: {"01": {}, "02": {env.states: 7}}
select:
  - {over: {algo.perturbation: [0, 0.25]}, pick: lowest, by: gain_error, seeds: 2}
figures:
  error: {x: budget, y: gain_error, fit: true, size: [2.5, 2.5], legend: none}
claims:
  falls: {says: The error falls., statistic: slope, x: budget, y: gain_error, where: {algo: plug_in, case: "01"}, band: [-1, 0]}
  source: {says: The error falls fast., statistic: slope, x: budget, y: gain_error, where: {algo: wbg, case: "02"}, band: [-1, 0], claimed: [-3, -2]}
