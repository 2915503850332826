label: π learning
color: indigo
marker: "P"
fidelity: reconstructed, with its constants tuned on five of our instances
mixing: bias_span
primal_scale: 0.1
least_offset: true
