# Each step is an `apply`, a `put`, a merge `patch`, or a merge patch of `status`, by a manager of that name.
# `age` moves the times of managedFields back. A story with a `spec` schema declares a custom kind.
# To record them: make record-stored
kind: PodTemplate
name: pull-policies
steps:
- apply:
    template:
      spec:
        containers:
        - {name: bare, image: nginx}
        - {name: tagged, image: "nginx:1.27"}
        - {name: latest, image: "nginx:latest"}
        - {name: port, image: "example.com:5000/app"}
        - {name: port-like-tag, image: "localhost:5000"}
        - {name: ipv6, image: "[2001:db8::1]:5000/app"}
        - {name: capital-host, image: Example/app}
        - {name: capital-path, image: example.com/App}
        - {name: placeholder, image: "${IMAGE}"}
        - {name: joints, image: a_b/c__d--e.f}
        - {name: bad-joint, image: a___b}
        - {name: identifier, image: 0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef}
        - {name: digest, image: "app@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
        - {name: both, image: "app:latest@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
        - {name: short-digest, image: "app:latest@sha256:01"}
---
kind: PodTemplate
name: service-account
steps:
- apply: {template: {spec: {containers: &one [{name: a, image: a}], serviceAccount: old}}}
- apply: {template: {spec: {containers: *one, serviceAccountName: new}}}
- apply: {template: {spec: {containers: *one}}}
---
kind: ResourceQuota
name: quantities-in-a-resource-list
steps:
- apply:
    spec:
      hard:
        {requests.a/a: "1.0", cpu: "0.5", limits.cpu: 0.0001, requests.cpu: "1.500", memory: 1.5Gi,
         limits.memory: 1024Mi, requests.memory: 1.1Gi, requests.storage: 12e6, ephemeral-storage: 1000000Ki,
         limits.ephemeral-storage: 9Ei, requests.ephemeral-storage: " +1 ", pods: 1000, hugepages-2Mi: 0.5Ki}
---
kind: PodTemplate
name: quantities-elsewhere
steps:
- apply:
    template:
      spec:
        containers: [{name: a, image: a}]
        volumes:
        - {name: nano, emptyDir: {sizeLimit: "0.0000000001"}}
        - {name: micro, emptyDir: {sizeLimit: "1.234567"}}
        - {name: exponent, emptyDir: {sizeLimit: "15E-1"}}
        - {name: long, emptyDir: {sizeLimit: "123456789012345678901234567891"}}
        - {name: past-exa, emptyDir: {sizeLimit: 1000E}}
        - {name: zero, emptyDir: {sizeLimit: 0Gi}}
        - {name: suffix, emptyDir: {sizeLimit: k}}
        - {name: no-source}
---
kind: Pod
name: first-status-and-requests
steps:
- apply:
    metadata:
      labels: {app: web, hash: x}
      annotations:
        container.apparmor.security.beta.kubernetes.io/a: localhost/strict
        container.apparmor.security.beta.kubernetes.io/b: runtime/default
    spec:
      hostNetwork: true
      terminationGracePeriodSeconds: -5
      schedulingGates: [{name: wait}]
      securityContext: {appArmorProfile: {type: RuntimeDefault}}
      containers:
      - {name: a, image: a, ports: [{containerPort: 80}], resources: {limits: {cpu: 1, memory: 1Gi}}}
      - {name: b, image: b, resources: {limits: {cpu: 1, memory: 1Gi}, requests: {memory: "1073741824"}}}
      topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [hash, none]}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: zone, labelSelector: {}, matchLabelKeys: [app], mismatchLabelKeys: [hash]}
- status: {podIP: 192.0.2.1, observedGeneration: 1, conditions: [{type: Ready, status: "True", observedGeneration: 1}]}
- status: {podIP: 192.0.2.2, qosClass: null, observedGeneration: null, conditions: [{type: Ready, status: "False"}]}
---
kind: Pod
name: pod-level-resources
steps:
- apply:
    spec:
      resources: {limits: {cpu: 4, memory: 4Gi}}
      initContainers:
      - {name: sidecar, image: a, restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 512Mi}}}
      - {name: setup, image: a, resources: {requests: {cpu: 2}}}
      containers: [{name: a, image: a, resources: {requests: {cpu: 1, memory: 512Mi}}}]
---
kind: Pod
name: pod-level-huge-pages
steps:
- apply:
    spec:
      resources: {requests: {cpu: 1}}
      containers:
      - {name: a, image: a, resources: {limits: {cpu: 500m, hugepages-2Mi: 4Mi}}}
      - {name: b, image: a, resources: {limits: {cpu: 500m, hugepages-2Mi: 2Mi}}}
---
kind: Pod
name: empty-pod-level-resources
steps:
- apply: {spec: {resources: {}, containers: [{name: a, image: a, resources: {limits: {cpu: 1, memory: 1Gi}}}]}}
---
kind: Deployment
name: gated-fields
steps:
- apply:
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          hostnameOverride: a
          initContainers: [{name: sidecar, image: a, restartPolicy: Always}, {name: setup, image: a, restartPolicy: Never}]
          containers:
          - {name: a, image: a, restartPolicy: Never, lifecycle: {stopSignal: SIGUSR1}, volumeMounts: [{name: b, mountPath: /b}]}
          volumes:
          - {name: a, projected: {sources: [{clusterTrustBundle: {name: a, path: a}}, {serviceAccountToken: {path: b}}]}}
          - {name: b, image: {reference: a}}
- status: {replicas: 1, terminatingReplicas: 1}
---
kind: StatefulSet
name: claim-templates
steps:
- apply:
    spec:
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: a}]}}
      volumeClaimTemplates:
      - metadata: {name: data}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}
- patch: {spec: {updateStrategy: {rollingUpdate: null}}}
- patch: {spec: {updateStrategy: null}}
---
kind: Service
name: through-every-type
steps:
- apply: {spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: &ports [{name: a, port: 80}]}}
- status: {loadBalancer: {ingress: [{ip: 192.0.2.1}, {hostname: a.example.com}]}}
- put: {spec: {type: LoadBalancer, externalTrafficPolicy: Local, sessionAffinity: ClientIP, ports: *ports}}
- patch: {spec: {type: NodePort, sessionAffinity: None}}
- patch: {spec: {type: ClusterIP}}
- patch: {spec: {type: ExternalName, externalName: a.example.com}}
---
kind: Service
name: headless-without-selector
steps:
- apply: {spec: {clusterIP: None}}
---
kind: Service
name: ports-that-are-not-allocated
steps:
- apply: {spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{name: a, port: 80, nodePort: 30080}]}}
- put: {spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{name: a, port: 80}]}}
---
kind: Service
name: one-node-port-for-two-protocols
steps:
- apply: {spec: {type: NodePort, ports: [{name: a, port: 53, nodePort: 30053}, {name: b, port: 53, protocol: UDP}]}}
---
kind: PersistentVolumeClaim
name: data-source
steps:
- apply:
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, dataSource: {kind: PersistentVolumeClaim, name: a}}
---
kind: PersistentVolumeClaim
name: unknown-data-source
steps:
- apply:
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, dataSource: {apiGroup: example.com, kind: A, name: a}}
---
kind: Secret
name: encodings
steps:
- apply: {data: {wrapped: "aGVs\nbG8=", loose: YR==, none: null, both: YQ==}, stringData: {both: é}}
---
kind: Role
name: empty-list-reads-as-null
steps:
- apply: {rules: []}
- put: {rules: []}
---
kind: LimitRange
name: defaults-from-bounds
steps:
- apply: {spec: {limits: [{type: Container, max: {cpu: 2}, min: {memory: 1Mi}}, {type: Pod, max: {cpu: 4}}]}}
---
kind: HorizontalPodAutoscaler
name: behavior
steps:
- apply: {spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2, behavior: {}}}
---
kind: Lease
name: times
steps:
- apply: {spec: {renewTime: "2024-03-01T01:30:00.500000+02:00"}}
---
kind: PodTemplate
name: spelling-takes-an-atomic-list
steps:
- apply: &spelled
    template:
      spec:
        containers:
        - {name: a, image: a, env: [{name: a, valueFrom: {resourceFieldRef: &limit {containerName: a, resource: limits.cpu}}}]}
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists, values: []}]}]
        topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {}}}
        volumes:
        - {name: no-divisor, downwardAPI: {items: [{path: a, resourceFieldRef: *limit}]}}
        - {name: kept-text, downwardAPI: {items: [{path: a, resourceFieldRef: {<<: *limit, divisor: 1000m}}]}}
        - {name: number, downwardAPI: {items: [{path: a, resourceFieldRef: {<<: *limit, divisor: 1}}]}}
- put: *spelled
---
kind: LimitRange
name: binary-quantities-that-read-alike
steps:
- apply: {spec: {limits: [{type: Pod, max: {memory: 512Mi}}]}}
- put: {spec: {limits: [{type: Pod, max: {memory: 524288Ki}}]}}
- patch: {spec: {limits: [{type: Pod, max: {memory: 0.5Gi}}]}}
---
kind: Deployment
name: gated-default-has-no-owner
steps:
- apply: {spec: {selector: &web {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: a}]}}}}
- patch: {spec: {template: {spec: {volumes: [{name: a, image: {reference: a}}]}}}}
---
kind: ResourceSlice
name: nil-devices-before-first-apply
steps:
- apply: {spec: {driver: a.example.com, nodeName: a, pool: {name: a, resourceSliceCount: 1}}}
- patch: {metadata: {managedFields: [{}]}}
- apply: {metadata: {labels: {a: b}}}
---
kind: Pod
name: given-class
steps:
- apply: {spec: {containers: [{name: a, image: a}]}, status: {qosClass: Guaranteed, phase: Running}}
---
kind: CustomResourceDefinition
name: struct-without-fields
steps:
- apply:
    spec:
      group: h26.example.org
      scope: Cluster
      names: {kind: Thing, plural: h26s}
      versions:
      - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}, subresources: {status: {a: b}}}
---
kind: Unstored
name: changes-that-storage-levels
spec: {type: object, properties: {ratio: {type: number}, anything: {x-kubernetes-preserve-unknown-fields: true}}}
steps:
- apply: {spec: {ratio: 1, anything: null}}
- apply: {spec: {ratio: 1, anything: null}}
- apply: {spec: {ratio: 1}, metadata: {generateName: null}}
- age
- apply: {spec: {ratio: 1}, metadata: {generateName: null}}
- apply: {spec: {ratio: 1}, metadata: {labels: {}}}
- age
- apply: {spec: {ratio: 1}, metadata: {labels: {}}}
- apply: {spec: {ratio: 1}, metadata: {creationTimestamp: null}}
- age
- apply: {spec: {ratio: 1}, metadata: {creationTimestamp: null}}
- apply: &owned {spec: {ratio: 1}, metadata: {ownerReferences: [{apiVersion: v1, kind: Node, name: a, uid: a, controller: null}]}}
- age
- apply: *owned
---
kind: Node
name: fraction-of-a-second
steps:
- apply: &fraction {spec: {taints: [{key: a, effect: NoExecute, timeAdded: "2024-01-02T03:04:05.5Z"}]}}
- age
- apply: *fraction
---
kind: Service
name: preference-is-not-revisited
steps:
- apply: {spec: {clusterIP: None, ipFamilyPolicy: PreferDualStack, selector: {app: web}}}
- patch: {spec: {selector: null}}
