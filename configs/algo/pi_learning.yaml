label: π learning
color: indigo
marker: "P"
fidelity: reconstructed, with its constants tuned on garnet and wang_gap
mixing: bias_span
primal_scale: 0.1
least_offset: true
