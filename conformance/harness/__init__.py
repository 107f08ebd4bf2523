"""What every judge needs: a real server, real manifests, and what only a cluster chooses."""
