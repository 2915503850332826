label: Pooled EVI
color: indigo
marker: ">"
line: dashed
