apiVersion: v1
kind: Service
metadata:
  name: dns
spec:
  ports:
    - name: dns-tcp
      port: 53
      protocol: TCP
    - name: dns-udp
      port: 53
      protocol: UDP
