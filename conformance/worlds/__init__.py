"""Random clusters and the writes that admission touches, judged by a server with its default flags."""
