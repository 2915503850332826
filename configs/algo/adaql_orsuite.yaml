use: adaql
about: AdaQL as its authors' ORSuite runs it, with no bias term and every value starting at the horizon.
fidelity: as in the authors' code
label: AdaQL (ORSuite)
color: indigo
marker: v
scaling: 0.25
bias: 0
start: unscaled
action: random
