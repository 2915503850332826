label: Copies of the gap instance
