defaults: [adamb_plus_ablation, _self_]
title: Every part of AdaMB+, taken away in turn
about: Each variant lacks one part, and keeps every other default.
cases:
  linear: {algo.degree: 1}
  one_fit: {algo.separate: false}
  no_bonus: {algo.scaling: 0}
  no_roaming: {algo.roam: 0}
  no_correction: {algo.correct: false}
