label: Mirror descent
color: pink
marker: "X"
fidelity: reconstructed, with its constants tuned on five of our instances
mixing: bias_span
primal_scale: 0.1
dual_scale: 30
