use: pi_learning
about: Primal-dual pi learning (Wang 2017), told the mixing time and with the step sizes of its theory.
label: π learning, theory's steps
color: indigo
marker: "P"
line: dashed
