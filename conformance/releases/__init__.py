"""The judge of real releases, taken from one version to the next in every language."""
