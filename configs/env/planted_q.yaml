label: Planted Q
