use: pooled_evi
about: Pooled EVI that drops the small singular values of Q, as svd_evi does.
label: Pooled SVD-EVI
color: orange
marker: "<"
line: dashed
denoise: true
