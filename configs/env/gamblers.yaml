label: Gamblers
