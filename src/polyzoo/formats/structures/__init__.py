"""File formats that define a group: crystals, molecules, and generators."""
