"""The judge that holds `kubepatch check --helm` against real upgrades."""
