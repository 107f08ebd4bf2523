- id: kubepatch
  name: kubepatch check
  description: Say whether a Kubernetes server would refuse the manifests, with no cluster
  entry: scripts/action/pre-commit
  language: script
  types_or: [yaml, json]
  # One check is one cluster, so it needs the files together.
  require_serial: true
