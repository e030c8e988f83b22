"""The sites that are colored and their symmetry groups: solids, boards, molecules and crystals."""
