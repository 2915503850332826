label: Pooled EVI
color: indigo
marker: "s"
line: dashed
