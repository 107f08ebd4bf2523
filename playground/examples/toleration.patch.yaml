spec:
  tolerations:
    - key: spot
      operator: Exists
