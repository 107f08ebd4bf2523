"""Builds a release's files. `make dist` and the release workflow both run it."""
