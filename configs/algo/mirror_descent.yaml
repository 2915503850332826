label: Mirror descent
color: pink
marker: "X"
fidelity: reconstructed, with its constants tuned on garnet and wang_gap
mixing: bias_span
primal_scale: 0.003
dual_scale: 100
