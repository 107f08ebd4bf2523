"""Random histories of writes, recorded from a real kube-apiserver and replayed through kubepatch."""
