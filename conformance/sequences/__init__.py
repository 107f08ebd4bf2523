"""Random request sequences, recorded from a real server and replayed against the in-memory one."""
