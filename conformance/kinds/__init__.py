"""The judge of the rules that differ between kinds: locking, generations and status."""
