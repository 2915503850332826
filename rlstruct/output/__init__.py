"""What a run leaves behind: its folder, restyled figures and the report."""
