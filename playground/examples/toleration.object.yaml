apiVersion: v1
kind: Pod
metadata:
  name: train
spec:
  containers:
    - name: app
      image: train:1.4
  tolerations:
    - key: gpu
      operator: Exists
