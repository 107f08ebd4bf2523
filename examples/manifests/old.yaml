apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers:
        - name: app
          image: shop:1.4
          env:
            - {name: MODE, value: live}
            - {name: DEBUG, value: "on"}
          resources:
            requests: {cpu: "0.5"}
        - name: proxy
          image: envoy:1.31
