"""A scheduler, as Airflow is, lays each task's override over the pod template of its installation."""

import kubepatch

[template] = kubepatch.load_yaml("""
apiVersion: v1
kind: Pod
metadata: {name: worker}
spec:
  containers:
  - name: base
    image: airflow:3
    args: [airflow, tasks, run]
    env:
    - {name: HOST, value: db}
    - {name: PASSWORD, value: development}
""")

task = {
    "name": "base",
    "$append/args": ["--verbose"],
    "env": [
        {"name": "PASSWORD", "valueFrom": {"secretKeyRef": {"name": "db", "key": "password"}}},
        {"name": "URL", "value": "postgres://$(HOST)"},
    ],
}
# Either side may also be a V1Pod of the official client.
pod = kubepatch.overlay(template, {"spec": {"containers": [task]}})
print(kubepatch.dump_yaml([pod]), end="")

try:
    kubepatch.overlay(template, {"spec": {"containers": [{**task, "name": "bsae"}]}})
except kubepatch.PatchError as error:
    print(error)
