use: mirror_descent
about: Stochastic mirror descent (Jin and Sidford 2020), told the mixing time and with the step sizes of its theory.
label: Mirror descent, theory's steps
color: pink
marker: "X"
line: dashed
