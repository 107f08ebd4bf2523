# What random objects seldom are. A `status` is written after the object is created.
apiVersion: v1
kind: Service
spec:
  selector: {app: web}
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 600}}
  externalIPs: [192.0.2.5]
  ports: [{name: http, port: 80, targetPort: http, appProtocol: kubernetes.io/h2c}, {name: dns, port: 53, protocol: UDP, targetPort: 5353}]
---
apiVersion: v1
kind: Service
spec:
  type: LoadBalancer
  loadBalancerClass: example.com/lb
  loadBalancerSourceRanges: [192.0.2.0/24]
  externalTrafficPolicy: Local
  ports: [{name: http, port: 80, nodePort: 30020}, {name: https, port: 443, nodePort: 30021}]
status: {loadBalancer: {ingress: [{ip: 192.0.2.8, ipMode: VIP}, {hostname: lb.example.com}]}}
---
{apiVersion: v1, kind: Service, spec: {clusterIP: None, selector: {app: db}, ports: [{port: 5432}]}}
---
{apiVersion: v1, kind: Service, spec: {type: ExternalName, externalName: db.example.com}}
---
{apiVersion: v1, kind: ConfigMap, immutable: true, data: {a.conf: a}, binaryData: {b: YQ==}}
---
{apiVersion: v1, kind: Secret, immutable: true, type: kubernetes.io/tls, data: {tls.crt: YQ==, tls.key: Yg==}}
---
{apiVersion: v1, kind: Secret, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: '{"auths":{}}'}}
---
{apiVersion: v1, kind: Secret, type: kubernetes.io/basic-auth, stringData: {username: a}}
---
{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, metadata: {annotations: {kubernetes.io/service-account.name: a}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
spec:
  accessModes: [ReadWriteOncePod]
  storageClassName: fast
  volumeName: disk
  volumeAttributesClassName: gold
  selector: {matchLabels: {a: b}}
  dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: a}
  resources: {requests: {storage: 2Gi}}
status: {phase: Bound, accessModes: [ReadWriteOncePod], capacity: {storage: 2Gi}, allocatedResources: {storage: 2Gi}}
---
apiVersion: v1
kind: PersistentVolume
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  local: {path: /mnt/disk}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: host, operator: In, values: [a]}]}]}}
---
apiVersion: v1
kind: PersistentVolume
spec:
  accessModes: [ReadWriteMany]
  capacity: {storage: 1Gi}
  storageClassName: fast
  csi: {driver: csi.example.com, volumeHandle: a, nodeStageSecretRef: {name: a, namespace: default}}
---
apiVersion: v1
kind: LimitRange
spec:
  limits:
  - {type: Container, min: {cpu: 100m}, defaultRequest: {cpu: 200m}, default: {cpu: 500m}, max: {cpu: 2}, maxLimitRequestRatio: {cpu: 4}}
  - {type: PersistentVolumeClaim, max: {storage: 10Gi}}
---
apiVersion: v1
kind: ResourceQuota
spec:
  hard: {pods: 10, requests.cpu: 4}
  scopes: [NotTerminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
---
apiVersion: v1
kind: Node
spec: {podCIDRs: [192.0.2.0/24, "2001:db8::/64"], providerID: a, taints: [{key: a, value: b, effect: NoSchedule}]}
status: {capacity: {cpu: 4, pods: 110}, addresses: [{type: InternalIP, address: 192.0.2.1}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
spec:
  ingressClassName: main
  tls: [{hosts: ["*.example.com"], secretName: tls}]
  rules:
  - host: shop.example.com
    http:
      paths:
      - {path: /, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}
      - {path: /icons, pathType: ImplementationSpecific, backend: {resource: {apiGroup: example.com, kind: Bucket, name: a}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
spec:
  podSelector: {matchLabels: {app: web}}
  policyTypes: [Ingress, Egress]
  ingress: [{from: [{namespaceSelector: {}, podSelector: {matchLabels: {a: b}}}], ports: [{port: http}]}]
  egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.0/28]}}], ports: [{protocol: UDP, port: 5000, endPort: 6000}]}]
---
{apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: 198.51.100.7}, spec: {parentRef: {group: example.com, resource: things, namespace: default, name: a}}}
---
{apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, spec: {cidrs: [10.201.0.0/24]}}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
addressType: IPv6
ports: [{name: http, port: 80, protocol: TCP}]
endpoints: [{addresses: ["2001:db8::1"], hostname: a, nodeName: node-1, hints: {forZones: [{name: a}]}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 10
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
  - {type: External, external: {metric: {name: queue}, target: {type: Value, value: 30}}}
  behavior: {scaleDown: {stabilizationWindowSeconds: 300, selectPolicy: Min, policies: [{type: Percent, value: 10, periodSeconds: 60}]}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
spec: {maxUnavailable: 25%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: web}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{kind: ServiceAccount, name: app}, {kind: Group, name: "team:a"}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
provisioner: csi.example.com
parameters: {type: ssd}
volumeBindingMode: WaitForFirstConsumer
allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a, b]}]}]
