# The first document is a pod spec. Each other one is a strategic patch that leaves it valid, alone or with any other.
containers: [{name: app, image: "app:1"}]
---
containers:
- name: app
  ports: [{name: http, containerPort: 8080}, {name: dns, containerPort: 53, protocol: UDP, hostPort: 8053, hostIP: 192.0.2.1}]
  livenessProbe: {httpGet: {path: /live, port: http, scheme: HTTPS, httpHeaders: [{name: X-Probe, value: a}]}, periodSeconds: 5, terminationGracePeriodSeconds: 10}
  readinessProbe: {tcpSocket: {port: 8080}, successThreshold: 2, initialDelaySeconds: 3}
  startupProbe: {grpc: {port: 9000, service: a}, failureThreshold: 30, timeoutSeconds: 2}
---
terminationGracePeriodSeconds: 40
containers:
- name: app
  command: [run]
  imagePullPolicy: Always
  terminationMessagePolicy: FallbackToLogsOnError
  lifecycle: {postStart: {exec: {command: [warm]}}, preStop: {sleep: {seconds: 10}}}
- name: helper
  image: "helper:1"
  ports: [{containerPort: 81, hostPort: 8081}]
  lifecycle: {preStop: {httpGet: {path: /stop, port: 81}}}
  livenessProbe: {exec: {command: [check]}}
---
initContainers:
- {name: setup, image: "setup:1", resources: {requests: {cpu: 100m}}}
- name: sidecar
  image: "proxy:1"
  restartPolicy: Always
  ports: [{name: proxy, containerPort: 15000}]
  readinessProbe: {httpGet: {port: proxy}}
  lifecycle: {preStop: {exec: {command: [drain]}}}
---
containers:
- name: app
  env:
  - {name: PLAIN, value: a}
  - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
  - {name: LABEL, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: "metadata.labels['app']"}}}
  - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
  - {name: SETTING, valueFrom: {configMapKeyRef: {name: settings, key: a.conf, optional: true}}}
  - {name: PASSWORD, valueFrom: {secretKeyRef: {name: login, key: password}}}
  envFrom: [{prefix: APP_, configMapRef: {name: settings}}, {secretRef: {name: login}}]
---
resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}, {name: nic, resourceClaimName: nic}]
containers:
- name: app
  resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}, {resourceName: memory, restartPolicy: NotRequired}]
  resources:
    requests: {cpu: 250m, memory: 64Mi, ephemeral-storage: 1Gi, hugepages-2Mi: 4Mi, example.com/gpu: 1}
    limits: {cpu: 1, memory: 128Mi, hugepages-2Mi: 4Mi, example.com/gpu: 1}
    claims: [{name: gpu, request: first}]
---
resources: {requests: {cpu: 2, memory: 1Gi}, limits: {cpu: 4, memory: 2Gi, hugepages-2Mi: 8Mi}}
containers: [{name: app, resources: {requests: {cpu: 250m, memory: 64Mi}, limits: {cpu: 1, memory: 128Mi}}}]
---
os: {name: linux}
securityContext:
  runAsUser: 1000
  runAsGroup: 1000
  runAsNonRoot: true
  fsGroup: 2000
  fsGroupChangePolicy: OnRootMismatch
  supplementalGroups: [3000]
  supplementalGroupsPolicy: Strict
  seLinuxChangePolicy: Recursive
  seccompProfile: {type: RuntimeDefault}
  appArmorProfile: {type: Localhost, localhostProfile: strict}
  sysctls: [{name: kernel.shm_rmid_forced, value: "1"}, {name: net.core.somaxconn, value: "1024"}]
containers:
- name: app
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    runAsUser: 1001
    procMount: Default
    capabilities: {add: [NET_BIND_SERVICE], drop: [ALL]}
    seccompProfile: {type: Localhost, localhostProfile: profiles/app.json}
    seLinuxOptions: {level: "s0:c1"}
---
volumes: [{name: host, hostPath: {path: /var/run, type: Directory}}, {name: block, persistentVolumeClaim: {claimName: block}}]
containers:
- name: agent
  image: "agent:1"
  securityContext: {privileged: true, windowsOptions: {runAsUserName: 'domain\user', gmsaCredentialSpecName: spec}}
  volumeMounts: [{name: host, mountPath: /host, mountPropagation: Bidirectional}, {name: host, mountPath: /read, readOnly: true, recursiveReadOnly: Enabled}]
  volumeDevices: [{name: block, devicePath: /dev/block}]
---
volumes:
- {name: settings, configMap: {name: settings, defaultMode: 420, items: [{key: a, path: dir/a, mode: 256}]}}
- {name: login, secret: {secretName: login, items: [{key: password, path: password}]}}
- {name: scratch, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
containers:
- name: app
  volumeMounts:
  - {name: settings, mountPath: /etc/app, subPath: dir}
  - {name: login, mountPath: /etc/login, readOnly: true}
  - {name: scratch, mountPath: /tmp, subPathExpr: $(NODE)}
---
volumes:
- name: projected
  projected:
    defaultMode: 256
    sources:
    - serviceAccountToken: {path: token, audience: api, expirationSeconds: 3600}
    - configMap: {name: roots, items: [{key: ca.crt, path: ca.crt}]}
    - secret: {name: login, items: [{key: user, path: user}]}
    - downwardAPI: {items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]}
- name: facts
  downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}, {path: cpu, resourceFieldRef: {containerName: app, resource: limits.cpu, divisor: 1m}}]}
serviceAccountName: app
containers: [{name: app, volumeMounts: [{name: projected, mountPath: /var/run/identity}]}]
---
volumes:
- {name: shared, nfs: {server: nfs.invalid, path: /exports}}
- {name: driver, csi: {driver: csi.example.com, volumeAttributes: {a: b}, nodePublishSecretRef: {name: login}}}
- name: claim
  ephemeral:
    volumeClaimTemplate:
      metadata: {labels: {a: b}}
      spec: {accessModes: [ReadWriteOnce], storageClassName: fast, volumeMode: Filesystem, resources: {requests: {storage: 1Gi}}}
- {name: target, iscsi: {targetPortal: "192.0.2.1:3260", iqn: "iqn.2001-04.com.example:storage", lun: 1}}
- {name: fibre, fc: {targetWWNs: [a], lun: 2}}
---
nodeSelector: {example.com/pool: main}
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
      - matchExpressions: [{key: zone, operator: In, values: [a, b]}, {key: cores, operator: Gt, values: ["4"]}]
      - matchFields: [{key: metadata.name, operator: NotIn, values: [node-1]}]
    preferredDuringSchedulingIgnoredDuringExecution: [{weight: 10, preference: {matchExpressions: [{key: ssd, operator: Exists}]}}]
schedulingGates: [{name: example.com/quota}, {name: second}]
---
affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
    - {topologyKey: zone, namespaces: [shop], labelSelector: {matchLabels: {role: cache}}, matchLabelKeys: [release], mismatchLabelKeys: [tenant]}
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
    - weight: 100
      podAffinityTerm: {topologyKey: kubernetes.io/hostname, namespaceSelector: {}, labelSelector: {matchExpressions: [{key: app, operator: In, values: [web]}]}}
---
topologySpreadConstraints:
- {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, minDomains: 2, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [release], nodeTaintsPolicy: Honor}
- {maxSkew: 2, topologyKey: rack, whenUnsatisfiable: ScheduleAnyway, nodeAffinityPolicy: Ignore}
tolerations:
- {key: example.com/spot, operator: Equal, value: "yes", effect: NoSchedule}
- {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
- {operator: Exists}
---
hostname: web
subdomain: peers
dnsPolicy: None
dnsConfig: {nameservers: [192.0.2.53], searches: [shop.example.com], options: [{name: ndots, value: "2"}]}
hostAliases: [{ip: 192.0.2.7, hostnames: [db.example.com]}]
readinessGates: [{conditionType: example.com/ready}]
imagePullSecrets: [{name: registry}]
priorityClassName: high
preemptionPolicy: Never
runtimeClassName: sandbox
schedulerName: other
shareProcessNamespace: true
