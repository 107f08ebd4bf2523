"""Each topic has a `run`, which makes the requests of one episode."""
