use: soft_impute_evi
about: Soft-Impute with the defaults of Yang et al.'s code, which are a zero fill and one fixed threshold.
fidelity: the published estimator and defaults, moved to a finite horizon with sampled entries
label: Soft-Impute EVI (authors')
color: wine
marker: "P"
line: dashed
observed: 0.2
fill: zero
shrinkage: 0.02
keep_seen: true
