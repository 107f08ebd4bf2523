apiVersion: v2
name: workloads
version: 0.1.0
