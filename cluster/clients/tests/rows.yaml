# Objects whose rows in `kubectl get` are compared with a real server's. Each status is sent in a second step.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Pod, metadata: {name: pending}, spec: {containers: &containers [{name: a, image: "a:1"}, {name: b, image: "b:1"}]}}
  - {apiVersion: v1, kind: Pod, metadata: {name: gated}, spec: {containers: *containers, schedulingGates: [{name: later}]}}
  - {apiVersion: v1, kind: Pod, metadata: {name: evicted}, spec: {containers: *containers}, status: {phase: Failed, reason: Evicted}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: crashing}
    spec:
      nodeName: one
      containers: *containers
      initContainers: &init [{name: sidecar, image: s, restartPolicy: Always}, {name: setup, image: s}]
      readinessGates: [{conditionType: example.com/a}, {conditionType: example.com/b}]
    status:
      phase: Running
      podIPs: [{ip: 10.0.0.1}]
      conditions: [{type: example.com/a, status: "True"}]
      initContainerStatuses:
        - &sidecar {name: sidecar, started: true, ready: true, restartCount: 1, state: {running: {}}}
        - {name: setup, restartCount: 7, state: {terminated: {exitCode: 0}}}
      containerStatuses:
        - {name: a, ready: true, state: {running: {}}}
        - {name: b, restartCount: 3, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1, finishedAt: &long-ago "2001-01-01T00:00:00Z"}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: starting}
    spec: {containers: *containers, initContainers: *init}
    status:
      initContainerStatuses: [*sidecar, {name: setup, restartCount: 2, state: {running: {}}}]
      containerStatuses: [{name: a, state: {waiting: {reason: PodInitializing}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: killed}
    spec: {containers: *containers, initContainers: [{name: setup, image: s}]}
    status: {initContainerStatuses: [{name: setup, state: {terminated: {exitCode: 137, signal: 9}}}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: half-done}
    spec: {containers: *containers}
    status: {containerStatuses: [{name: a, state: {terminated: {exitCode: 0, reason: Completed}}}, {name: b, ready: true, state: {running: {}}}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: &web {name: web}
    spec: &workload
      selector: &selector
        matchLabels: {tier: front}
        matchExpressions: [{key: app, operator: In, values: [web, shop]}, {key: old, operator: DoesNotExist}]
      template: &template {metadata: {labels: {app: web, tier: front}}, spec: {containers: *containers, nodeSelector: {disk: fast}}}
    status: {replicas: 4, readyReplicas: 3, updatedReplicas: 2, availableReplicas: 1}
  - {apiVersion: apps/v1, kind: ReplicaSet, metadata: *web, spec: *workload, status: {replicas: 3, readyReplicas: 2}}
  - {apiVersion: apps/v1, kind: StatefulSet, metadata: *web, spec: *workload}
  - {apiVersion: apps/v1, kind: DaemonSet, metadata: *web, spec: *workload, status: {desiredNumberScheduled: 5, currentNumberScheduled: 4, numberReady: 3, updatedNumberScheduled: 2, numberAvailable: 1}}
  - {apiVersion: v1, kind: ReplicationController, metadata: *web, spec: {template: *template}}
  - apiVersion: batch/v1
    kind: Job
    metadata: *web
    spec: &job {parallelism: 2, manualSelector: true, selector: *selector, template: {metadata: {labels: {app: web, tier: front}}, spec: {containers: *containers, restartPolicy: Never}}}
    status:
      succeeded: 1
      startTime: *long-ago
      completionTime: "2001-01-01T00:03:20Z"
      conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]
  - {apiVersion: batch/v1, kind: CronJob, metadata: *web, spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {containers: *containers, restartPolicy: Never}}}}}, status: {lastScheduleTime: *long-ago}}
  - {apiVersion: v1, kind: Service, metadata: {name: headless}, spec: {clusterIP: None, selector: {b: "2", a: "1"}}}
  - {apiVersion: v1, kind: Service, metadata: {name: outside}, spec: {type: ExternalName, externalName: example.com}}
  - apiVersion: v1
    kind: Service
    metadata: *web
    spec: {type: LoadBalancer, clusterIP: 10.96.0.77, externalIPs: [192.0.2.9], ports: [{port: 80, nodePort: 30007}]}
    status: {loadBalancer: &balancer {ingress: [{hostname: lb.example.com}, {ip: 192.0.2.1}]}}
  - {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: *web, spec: {tls: [{}], rules: [{host: a.test}, {}, {host: b.test}, {host: c.test}, {host: d.test}]}, status: {loadBalancer: *balancer}}
  - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: *web, spec: {podSelector: {}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: listed}}
  - {apiVersion: v1, kind: ConfigMap, metadata: *web, data: {a: ""}, binaryData: {b: ""}}
  - {apiVersion: v1, kind: Secret, metadata: *web, stringData: {a: b}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: *web, secrets: [{name: web}]}
  - apiVersion: v1
    kind: Node
    metadata: {name: one, labels: {node-role.kubernetes.io/worker: "", kubernetes.io/role: edge}}
    spec: {unschedulable: true}
    status: {conditions: [{type: Ready, status: "False"}], addresses: [{type: InternalIP, address: 10.0.0.2}], nodeInfo: {kubeletVersion: v1.34.0}}
  - {apiVersion: v1, kind: Event, metadata: *web, involvedObject: {kind: Pod, name: pending, namespace: rows}, type: Normal, reason: Seen, message: " it is ", source: {component: test, host: one}, firstTimestamp: *long-ago}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: *web
    spec: {accessModes: &modes [ReadWriteMany, ReadWriteOnce], volumeName: web, storageClassName: fast, resources: {requests: &size {storage: 1Gi}}}
    status: {phase: Bound, accessModes: *modes, capacity: *size}
  - {apiVersion: v1, kind: PersistentVolume, metadata: *web, spec: {accessModes: *modes, capacity: *size, hostPath: {path: /data}, claimRef: {namespace: rows, name: web}}}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: *web, spec: {minAvailable: 1}}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: *web}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: *web, roleRef: {kind: Role, name: web}, subjects: [{kind: User, name: a}, {kind: User, name: b}, {kind: ServiceAccount, name: web, namespace: rows}]}
  - {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: *web, spec: {holderIdentity: one}}
  - {apiVersion: example.com/v1, kind: Widget, metadata: {name: bare}}
  - apiVersion: example.com/v1
    kind: Widget
    metadata: {name: full, labels: {app.kubernetes.io/name: shop}}
    spec: {size: 2, parts: [a, b]}
    status: {conditions: [{type: Built, status: "False"}, {type: Ready, status: "True"}]}
