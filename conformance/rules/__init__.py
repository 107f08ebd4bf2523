"""Generated CEL expressions in definitions and policies, judged by a real server."""
