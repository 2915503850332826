label: Ridge
