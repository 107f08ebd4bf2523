"""The judge of CEL rules, patterns and formats."""
