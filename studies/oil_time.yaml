defaults: [oil_slopes, _self_]
title: The time that adaptive discretization takes
about: These claims read the clock, so run this on an idle machine, with an empty store.
claims:
  time_beside_the_grid: &time
    says: AdaQL takes about as long as Q-learning on the talk's grid. The band leaves room for a busy machine.
    source: Our finding
    statistic: ratio
    stat: median
    y: seconds
    where: {final: 1, case: noisy_2, episodes: 30000, algo: adaql}
    versus: {algo: unif_ql}
    band: [0.3, 5]
  time_of_planning:
    <<: *time
    says: AdaMB takes a few times as long as AdaQL.
    where: {final: 1, case: noisy_2, episodes: 30000, algo: adamb}
    versus: {algo: adaql}
    band: [1, 16]
