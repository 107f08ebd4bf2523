apiVersion: v1
kind: Pod
metadata:
  name: report
spec:
  containers:
    - name: app
      image: report:2.1
      resources:
        requests: {cpu: 2}
        limits: {cpu: 1}
