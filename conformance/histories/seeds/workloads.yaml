# `$pod` stands for a spec made from pods.yaml. A `status` is written after the object is created.
apiVersion: v1
kind: Pod
metadata: {labels: {app: web}, annotations: {note: a}}
spec: {$pod: ~, activeDeadlineSeconds: 600}
status:
  phase: Running
  podIP: 192.0.2.10
  podIPs: [{ip: 192.0.2.10}, {ip: "2001:db8::10"}]
  hostIP: 192.0.2.1
  hostIPs: [{ip: 192.0.2.1}]
  conditions: [{type: Ready, status: "True"}, {type: example.com/ready, status: "False"}]
  containerStatuses: [{name: app, image: "app:1", imageID: a, ready: true, restartCount: 0, state: {running: {}}}]
---
apiVersion: v1
kind: Pod
metadata:
  labels: {app: web}
  finalizers: [example.com/a]
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: a, controller: true}, {apiVersion: v1, kind: ConfigMap, name: b, uid: b, controller: false}]
spec: {$pod: ~, restartPolicy: Never}
status:
  phase: Failed
  containerStatuses: [{name: app, image: "app:1", imageID: a, ready: false, restartCount: 0, state: {terminated: {exitCode: 1}}}]
---
{apiVersion: v1, kind: Pod, spec: {$pod: ~}}
---
{apiVersion: v1, kind: Pod, spec: {$pod: ~, restartPolicy: OnFailure}}
---
apiVersion: v1
kind: Pod
spec:
  nodeName: node-1
  hostNetwork: true
  hostPID: true
  dnsPolicy: ClusterFirstWithHostNet
  containers: [{name: app, image: "app:1", ports: [{containerPort: 80, hostPort: 80}]}]
---
apiVersion: v1
kind: Pod
spec:
  os: {name: windows}
  hostNetwork: true
  securityContext: {windowsOptions: {hostProcess: true, runAsUserName: 'NT AUTHORITY\SYSTEM'}}
  containers: [{name: app, image: "app:1", securityContext: {runAsNonRoot: true, windowsOptions: {hostProcess: true}}}]
---
apiVersion: v1
kind: Pod
spec:
  hostUsers: false
  restartPolicy: Never
  containers: [{name: app, image: "app:1", securityContext: {procMount: Unmasked}}]
---
{apiVersion: v1, kind: PodTemplate, template: {metadata: {labels: {app: web}}, spec: {$pod: ~}}}
---
apiVersion: apps/v1
kind: Deployment
spec:
  replicas: 3
  minReadySeconds: 5
  progressDeadlineSeconds: 60
  revisionHistoryLimit: 3
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web, tier: front}, annotations: {note: a}}, spec: {$pod: ~}}
status: {observedGeneration: 1, replicas: 3, updatedReplicas: 3, readyReplicas: 2, availableReplicas: 2, collisionCount: 1}
---
apiVersion: apps/v1
kind: Deployment
spec:
  strategy: {type: Recreate}
  selector: {matchExpressions: [{key: app, operator: In, values: [web, api]}, {key: old, operator: DoesNotExist}]}
  template: {metadata: {labels: {app: web}}, spec: {$pod: ~}}
---
apiVersion: apps/v1
kind: ReplicaSet
spec: {replicas: 2, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {$pod: ~}}}
status: {replicas: 2, fullyLabeledReplicas: 2, readyReplicas: 1, availableReplicas: 1}
---
apiVersion: v1
kind: ReplicationController
spec: {replicas: 2, minReadySeconds: 1, selector: {app: web}, template: {metadata: {labels: {app: web}}, spec: {$pod: ~}}}
---
apiVersion: apps/v1
kind: DaemonSet
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {$pod: ~}}
status: {currentNumberScheduled: 2, desiredNumberScheduled: 2, numberMisscheduled: 0, numberReady: 1, collisionCount: 1}
---
apiVersion: apps/v1
kind: StatefulSet
spec:
  serviceName: peers
  replicas: 3
  podManagementPolicy: Parallel
  ordinals: {start: 1}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {$pod: ~}}
status: {replicas: 3, readyReplicas: 2, currentReplicas: 2, updatedReplicas: 1, availableReplicas: 2}
---
apiVersion: apps/v1
kind: StatefulSet
spec:
  updateStrategy: {type: OnDelete}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: "db:1", volumeMounts: [{name: data, mountPath: /data}]}]}
  volumeClaimTemplates:
  - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1Gi}}}}
---
apiVersion: batch/v1
kind: Job
spec:
  completionMode: Indexed
  completions: 5
  parallelism: 2
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
    - {action: FailIndex, onExitCodes: {containerName: app, operator: In, values: [1, 42]}}
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 2}]}
  template: {spec: {containers: [{name: app, image: "app:1"}], restartPolicy: Never}}
status: {startTime: "2024-01-01T00:00:00Z", active: 2, ready: 1, succeeded: 1, failed: 1, completedIndexes: "0", failedIndexes: "1", uncountedTerminatedPods: {succeeded: [a], failed: [b]}}
---
apiVersion: batch/v1
kind: Job
spec:
  suspend: true
  activeDeadlineSeconds: 600
  ttlSecondsAfterFinished: 60
  backoffLimit: 2
  managedBy: example.com/queue
  template: {metadata: {labels: {app: web}}, spec: {$pod: ~, restartPolicy: OnFailure}}
---
apiVersion: batch/v1
kind: Job
spec:
  manualSelector: true
  completions: 1
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {$pod: ~, restartPolicy: Never}}
status:
  startTime: "2024-01-01T00:00:00Z"
  completionTime: "2024-01-01T01:00:00Z"
  succeeded: 1
  conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]
---
apiVersion: batch/v1
kind: CronJob
spec:
  schedule: "*/15 0-6,22 1 JAN-MAR mon"
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 30
  successfulJobsHistoryLimit: 1
  jobTemplate: {spec: {backoffLimit: 1, template: {spec: {$pod: ~, restartPolicy: Never}}}}
---
apiVersion: batch/v1
kind: CronJob
spec:
  schedule: "@every 1h30m"
  jobTemplate: {spec: {template: {spec: {containers: [{name: app, image: "app:1"}], restartPolicy: OnFailure}}}}
