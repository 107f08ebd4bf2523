# Each document has a valid `object`, and merge patches to it, each followed by the causes with
# which kube-apiserver 1.34.3 answered. Under `create` the patched object is posted. Under `update`
# and `status` the patch is sent to the stored object, after `given_status`.
object: {apiVersion: v1, kind: Service, spec: {clusterIP: 10.96.0.77, selector: {a: b}, ports: [{port: 80}]}}
create:
- [{metadata: {name: 1a}}, "Invalid metadata.name"]
- [{spec: {clusterIP: 010.96.0.078}}]
- [{spec: {clusterIP: nowhere, sessionAffinity: Sticky}}, "Invalid spec.clusterIPs[0]"]
- [{spec: {clusterIP: None, ports: null}}]
- [{spec: {clusterIP: None, type: NodePort}}, "Invalid spec.clusterIPs[0]"]
- [{spec: {clusterIP: None, clusterIPs: [None, 10.0.0.1]}}, "Invalid spec.clusterIPs"]
- [{spec: {clusterIP: null, clusterIPs: [10.96.0.78]}}, "Invalid spec.clusterIPs"]
- [{spec: {clusterIPs: [10.96.0.77, 10.96.0.78]}}, "Invalid spec.clusterIPs"]
- [{spec: {ipFamilies: [IPv6]}}, "Invalid spec.clusterIPs[0]"]
- [{spec: {ipFamilies: [IPv4, IPv4]}}, "Duplicate spec.ipFamilies[1]"]
- [{spec: {ipFamilies: [IPv4, IPv6]}}, "Invalid spec.ipFamilyPolicy"]
- [{spec: {type: ExternalName, externalName: example.com.}}, "Forbidden spec.clusterIPs"]
- [{spec: {type: ExternalName, externalName: ., clusterIP: null}}, "Required spec.externalName"]
- [{spec: {type: NodePort, ports: [{name: a, port: 1, nodePort: 30001}, {name: b, port: 2, nodePort: 30001, protocol: UDP}]}}, "Invalid spec.ports[1].nodePort"]
- [{spec: {type: NodePort, ports: [{name: a, port: 1, nodePort: 30001}, {name: b, port: 1, nodePort: 30001, protocol: UDP}]}}]
- [{spec: {type: NodePort, ports: [{name: a, port: 1}, {name: a, port: 1}]}}, "Duplicate spec.ports[1]", "Duplicate spec.ports[1].name", "Duplicate spec.ports[1].nodePort"]
- [{spec: {ports: [{port: 80, nodePort: 30001, targetPort: "80"}, {port: 81}]}}, "Forbidden spec.ports[0].nodePort", "Invalid spec.ports[0].targetPort", "Required spec.ports[0].name", "Required spec.ports[1].name"]
- [{spec: {externalIPs: [169.254.0.1, "ff02::1", "::ffff:127.0.0.1", 224.0.1.1]}}, "Invalid spec.externalIPs[0]", "Invalid spec.externalIPs[1]", "Invalid spec.externalIPs[2]"]
- [{spec: {type: LoadBalancer, loadBalancerSourceRanges: [" 10.0.0.1/8 ", 10.0.0.0/33, 10.0.0.0/08]}}, "Invalid spec.LoadBalancerSourceRanges[1]"]
- [{metadata: {annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: "10.0.0.0/8, x"}}}, "Forbidden metadata.annotations[service.beta.kubernetes.io/load-balancer-source-ranges]", "Invalid metadata.annotations[service.beta.kubernetes.io/load-balancer-source-ranges]"]
- [{metadata: {annotations: {service.kubernetes.io/topology-mode: Auto, service.kubernetes.io/topology-aware-hints: auto}}}, "Invalid metadata.annotations[service.kubernetes.io/topology-mode]"]
- [{spec: {externalTrafficPolicy: Local, healthCheckNodePort: 30001, loadBalancerClass: a}}, "Forbidden spec.loadBalancerClass", "Invalid spec.externalTrafficPolicy", "Invalid spec.healthCheckNodePort"]
- [{spec: {trafficDistribution: PreferSameNode}}]
update:
- [{spec: {clusterIP: 10.96.0.78}}, "Invalid spec.clusterIPs[0]"]
- [{spec: {clusterIP: None}}, "Invalid spec.clusterIPs[0]"]
- [{spec: {clusterIP: null, clusterIPs: null}}]
- [{spec: {type: ExternalName, externalName: example.com}}]
- [{spec: {type: LoadBalancer, loadBalancerClass: a, externalTrafficPolicy: Local}}]
- [{spec: {ipFamilies: [IPv6]}}, "Invalid spec.clusterIPs[0]"]
- [{metadata: {finalizers: [bare], generateName: A}}, "Invalid metadata.finalizers[0]"]
status:
- [{status: {loadBalancer: {ingress: [{ip: 10.0.0.1}]}}}, "Forbidden status.loadBalancer.ingress"]
- [{metadata: {finalizers: [bare]}}, "Invalid metadata.finalizers[0]"]
---
object: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30002, ports: [{port: 80}]}}
update:
- [{spec: {clusterIP: None, type: ClusterIP}}, "Invalid spec.clusterIPs[0]"]
- [{spec: {type: ClusterIP}}]
- [{spec: {externalTrafficPolicy: Cluster}}]
- [{spec: {healthCheckNodePort: 30003, loadBalancerClass: a}}, "Forbidden spec.healthCheckNodePort", "Invalid spec.loadBalancerClass"]
status:
- [{status: {loadBalancer: {ingress: [{ip: 10.0.0.1}, {hostname: 10.0.0.1, ipMode: VIP}, {ip: x, ipMode: Other}]}}}, "Forbidden status.loadBalancer.ingress[1].ipMode", "Invalid status.loadBalancer.ingress[1].hostname", "Invalid status.loadBalancer.ingress[2].ip", "NotSupported status.loadBalancer.ingress[2].ipMode"]
---
object: {apiVersion: v1, kind: Service, spec: {clusterIP: None}}
update:
- [{spec: {ipFamilies: [IPv4]}}, "Invalid spec.ipFamilyPolicy"]
- [{spec: {ipFamilyPolicy: SingleStack}}]
- [{spec: {ipFamilies: [IPv6, IPv4]}}]
- [{spec: {selector: {a: b}, ipFamilyPolicy: SingleStack}}]
---
object: {apiVersion: v1, kind: Endpoints, subsets: [{addresses: [{ip: 10.0.0.1}]}]}
create:
- [{subsets: [{ports: [{port: 1}, {name: A}]}, {notReadyAddresses: [{ip: 0.0.0.0, nodeName: ""}]}]}, "Invalid subsets[0].ports[1].name", "Invalid subsets[0].ports[1].port", "Invalid subsets[1].notReadyAddresses[0].ip", "Invalid subsets[1].notReadyAddresses[0].nodeName", "Required subsets[0]", "Required subsets[0].ports[0].name"]
---
object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv6, endpoints: [{addresses: ["fd00::1"]}]}
create:
- [{endpoints: [{addresses: ["FD00::1", 10.0.0.1, "fd00:0:0:1::", "fd00::1:0:0:0", "::1.2.3.4", "::102:304"]}]}, "Invalid endpoints[0].addresses", "Invalid endpoints[0].addresses[0]", "Invalid endpoints[0].addresses[4]"]
- [{addressType: FQDN, endpoints: [{addresses: [example.com., example, ""]}]}, "Invalid endpoints[0].addresses[1]", "Required endpoints[0].addresses[2]"]
- [{ports: [{port: 70000}, {}], endpoints: [{addresses: [], hints: {forZones: [{name: a}, {name: a}]}}]}, "Duplicate endpoints[0].hints.forZones[1].name", "Duplicate ports[1].name", "Required endpoints[0].addresses"]
update:
- [{addressType: IPv4}, "Invalid addressType"]
---
object: {apiVersion: v1, kind: ConfigMap, immutable: true, data: {a: b}}
create:
- [{data: {"a b": "", "..a": ""}, binaryData: {a: Yg==}}, "Invalid data[..a]", "Invalid data[a b]", "Invalid data[a]"]
update:
- [{metadata: {labels: {a: b}}}]
- [{immutable: false, data: {a: c}, binaryData: {c: Yg==}}, "Forbidden binaryData", "Forbidden data", "Forbidden immutable"]
---
object: {apiVersion: v1, kind: Secret, immutable: true, stringData: {a: b}}
create:
- [{type: kubernetes.io/tls, stringData: {tls.crt: ""}}, "Required data[tls.key]"]
- [{type: kubernetes.io/basic-auth}, "Required data[password]", "Required data[username]"]
- [{type: kubernetes.io/basic-auth, stringData: {password: ""}}]
- [{type: kubernetes.io/ssh-auth, stringData: {ssh-privatekey: ""}}, "Required data[ssh-privatekey]"]
- [{type: kubernetes.io/service-account-token}, "Required metadata.annotations[kubernetes.io/service-account.name]"]
- [{type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: '{"a":1,"a":"\ud800","b":123456789012345678901234567890}'}}]
- [{type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "null"}}]
- [{type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "\ufeff{}"}}, "Invalid data[.dockerconfigjson]"]
- [{type: kubernetes.io/dockercfg, stringData: {.dockercfg: "[]"}}, "Invalid data[.dockercfg]"]
- [{type: kubernetes.io/dockercfg, stringData: {.dockercfg: ""}}, "Invalid data[.dockercfg]"]
update:
- [{stringData: {a: b}}]
- [{stringData: {a: c}, type: other}, "Forbidden data", "Invalid type"]
---
object: {apiVersion: v1, kind: Namespace}
create:
- [{metadata: {name: a.b}, spec: {finalizers: [bare]}}, "Invalid metadata.name", "Invalid spec.finalizers"]
status:
- [{status: {phase: Terminating}}, "Invalid status.Phase"]
---
object: {apiVersion: v1, kind: LimitRange}
create:
- [{spec: {limits: [{type: Container, min: {cpu: 2}, max: {cpu: 1}}]}}, "Invalid spec.limits[0].defaultRequest[cpu]", "Invalid spec.limits[0].default[cpu]", "Invalid spec.limits[0].min[cpu]"]
- [{spec: {limits: [{type: Container, min: {cpu: 100m}, max: {cpu: 300m}, maxLimitRequestRatio: {cpu: 3}}]}}]
- [{spec: {limits: [{type: Container, min: {cpu: 100m}, max: {cpu: 300m}, maxLimitRequestRatio: {cpu: 3001m, memory: 900m}}]}}, "Invalid spec.limits[0].maxLimitRequestRatio[cpu]", "Invalid spec.limits[0].maxLimitRequestRatio[memory]"]
- [{spec: {limits: [{type: Container, default: {a.io/gpu: 2}, defaultRequest: {a.io/gpu: 1}}]}}, "Invalid spec.limits[0].defaultRequest[a.io/gpu]"]
- [{spec: {limits: [{type: Pod, default: {cpu: 1}, max: {storage: 1}}, {type: Pod}, {type: PersistentVolumeClaim}, {type: Other}]}}, "Duplicate spec.limits[1].type", "Forbidden spec.limits[0].default", "Invalid spec.limits[0].max[storage]", "Invalid spec.limits[3].type", "Required spec.limits[2].limits"]
---
object: {apiVersion: v1, kind: ResourceQuota, spec: {hard: {pods: 1, count/jobs.batch: 1}, scopes: [BestEffort, Terminating]}}
create:
- [{spec: {hard: {cpu: 1, storage: 1, pods: 1500m, requests.a.io/gpu: 500m}}}, "Invalid spec.hard[pods]", "Invalid spec.hard[storage]", "Invalid spec.scopes"]
- [{spec: {scopes: [BestEffort, NotBestEffort]}}, "Invalid spec.scopes"]
- [{spec: {scopeSelector: {matchExpressions: [{scopeName: Terminating, operator: In}, {scopeName: Other, operator: Exists, values: [a]}]}}}, "Invalid spec.scopeSelector.matchExpressions.operator", "Invalid spec.scopeSelector.matchExpressions.scopeName", "Invalid spec.scopeSelector.matchExpressions.values", "Required spec.scopeSelector.matchExpressions.values"]
update:
- [{spec: {scopes: [Terminating, BestEffort]}}]
- [{spec: {scopes: [Terminating]}}, "Invalid spec.scopes"]
status:
- [{status: {used: {pods: "-1", other: 1}}}, "Invalid status.used[other]", "Invalid status.used[pods]"]
---
object: {apiVersion: v1, kind: Node, spec: {podCIDR: 10.0.0.0/24}}
create:
- [{spec: {podCIDRs: [10.0.0.0/24, 10.0.1.0/24], taints: [{key: a, effect: NoSchedule}, {key: a, effect: NoSchedule}, {value: "-"}]}}, "Duplicate metadata.taints[1]", "Invalid metadata.taints[2].key", "Invalid metadata.taints[2].value", "Invalid spec.podCIDRs", "Required metadata.taints[2].effect"]
update:
- [{spec: {providerID: a}}]
- [{spec: {podCIDR: 10.0.1.0/24, externalID: a}}, "Forbidden spec.externalID", "Forbidden spec.podCIDRs"]
status:
- [{status: {capacity: {pods: 1500m}, addresses: [{type: Hostname, address: a}, {type: Hostname, address: a}]}}, "Duplicate status.addresses[1]", "Invalid status.allocatable.pods", "Invalid status.capacity.pods"]
---
object: {apiVersion: v1, kind: Event, involvedObject: {namespace: default}}
create:
- [{metadata: {name: "A:b", finalizers: [bare]}}]
- [{involvedObject: {namespace: other}}, "Invalid involvedObject.namespace"]
- [{eventTime: "2026-01-01T00:00:00.000000Z"}, "Invalid reportingComponent", "Required action", "Required reason", "Required reportingComponent", "Required reportingInstance"]
---
object: {apiVersion: events.k8s.io/v1, kind: Event, eventTime: "2026-01-01T00:00:00.000000Z", type: Normal, action: a, reason: a, reportingController: a, reportingInstance: a}
create:
- [{eventTime: null, type: null, deprecatedCount: 1, deprecatedSource: {host: a}, series: {count: 1}}, "Invalid count", "Invalid series.count", "Invalid source", "Invalid type", "Required eventTime", "Required series.lastObservedTime"]
update:
- [{series: {count: 2, lastObservedTime: "2026-01-01T00:00:00.000000Z"}}]
- [{note: b, regarding: {name: a}, deprecatedCount: 1}, "Invalid count", "Invalid involvedObject", "Invalid message"]
---
object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
create:
- [{spec: {accessModes: [ReadWriteOnce, ReadWriteOncePod], resources: {requests: {storage: "0"}}}}, "Forbidden spec.accessModes", "Invalid spec.resources[storage]"]
- [{spec: {dataSource: {kind: PersistentVolumeClaim, name: a}, dataSourceRef: {kind: Other, name: a}}}, "Invalid spec", "Invalid spec.dataSourceRef"]
update:
- [{spec: {resources: {requests: {storage: 2048Mi}}, volumeName: a, storageClassName: a}}]
- [{spec: {resources: {requests: {storage: 3Gi}}}}, "Forbidden spec"]
- [{spec: {volumeMode: Block}}, "Forbidden spec", "Invalid volumeMode"]
- [{metadata: {annotations: {volume.beta.kubernetes.io/storage-class: a}}}, "Invalid metadata.annotations.volume.beta.kubernetes.io/storage-class"]
status:
- [{status: {capacity: {storage: "-1"}, allocatedResources: {cpu: 1}, allocatedResourceStatuses: {a.io/b: Other}}}, "Invalid status.capacity[storage]", "NotSupported status.allocatedResourceStatuses", "NotSupported status.allocatedResources"]
---
object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {annotations: {volume.beta.kubernetes.io/storage-class: a}}, spec: {accessModes: [ReadWriteOnce], volumeAttributesClassName: a, resources: {requests: {storage: 3Gi}}}}
given_status: {status: {phase: Bound, capacity: {storage: 1Gi}, currentVolumeAttributesClassName: a}}
update:
- [{spec: {resources: {requests: {storage: 2Gi}}, volumeAttributesClassName: b}}]
- [{spec: {resources: {requests: {storage: 1Gi}}, volumeAttributesClassName: null}}, "Forbidden spec.resources.requests.storage", "Forbidden spec.volumeAttributesClassName"]
- [{spec: {resources: {limits: {storage: 9Gi}}}}, "Forbidden spec"]
- [{spec: {storageClassName: a}, metadata: {annotations: null}}]
- [{spec: {storageClassName: b}}, "Forbidden spec"]
---
object: {apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: A.io, volumeHandle: a}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os, operator: Exists}]}]}}}}
create:
- [{spec: {csi: null, capacity: null}}, "NotSupported spec.capacity", "Required spec", "Required spec.capacity"]
- [{spec: {csi: null, local: {path: a/../b}, nodeAffinity: null}}, "Invalid spec.local.path", "Required spec.nodeAffinity"]
- [{spec: {hostPath: {path: //}, persistentVolumeReclaimPolicy: Recycle, cephfs: {}, flexVolume: {}}}, "Forbidden spec.cephFS", "Forbidden spec.csi", "Forbidden spec.persistentVolumeReclaimPolicy", "Required spec.flexVolume.driver"]
- [{spec: {csi: null, gcePersistentDisk: {}, volumeAttributesClassName: ""}}, "Required spec.csi", "Required spec.persistentDisk.pdName", "Required spec.volumeAttributesClassName"]
- [{spec: {csi: null, cinder: {volumeID: a, secretRef: {}}}}, "Required spec.cinder.secretRef.name", "Required spec.cinder.secretRef.namespace"]
- [{spec: {csi: null, glusterfs: {endpointsNamespace: ""}}}, "Invalid spec.glusterfs.endpointsNamespace", "Required spec.glusterfs.endpoints", "Required spec.glusterfs.path"]
- [{spec: {csi: null, azureFile: {secretNamespace: ""}}}, "Required spec.azureFile.secretName", "Required spec.azureFile.secretNamespace", "Required spec.azureFile.shareName"]
- [{spec: {csi: null, storageos: {volumeName: A, secretRef: {name: a}}}}, "Invalid spec.storageos.volumeName", "Required spec.storageos.secretRef.namespace"]
- [{spec: {csi: null, iscsi: {targetPortal: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, iqn: iqn, initiatorName: b, secretRef: {}}}}, "Invalid spec.iscsi.initiatorname", "Invalid spec.iscsi.iqn", "Invalid spec.iscsi.targetportal", "Required spec.iscsi.secretRef.name"]
- [{spec: {csi: {nodePublishSecretRef: {name: A}, nodeStageSecretRef: {}}}}, "Invalid spec.csi.nodePublishSecretRef.name", "Required spec.csi.nodePublishSecretRef.namespace"]
- [{metadata: {annotations: {volume.beta.kubernetes.io/mount-options: ro}}}, "Forbidden metadata.annotations.volume.beta.kubernetes.io/mount-options"]
update:
- [{spec: {capacity: {storage: 2Gi}, csi: {controllerExpandSecretRef: {name: a, namespace: a}}}}]
- [{spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/os, operator: Exists}]}]}}}}]
- [{spec: {nodeAffinity: null, volumeMode: Block, csi: {volumeHandle: b}}}, "Forbidden spec.persistentvolumesource", "Invalid nodeAffinity", "Invalid volumeMode"]
- [{spec: {csi: null, hostPath: {path: /a}}}, "Forbidden spec.persistentvolumesource"]
---
object: {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}}
create:
- [{spec: {defaultBackend: null}}, "Invalid spec"]
- [{spec: {rules: [{host: "*.example.com"}, {host: "*"}, {host: 10.0.0.1, http: {}}], tls: [{hosts: ["", "a.*.com"], secretName: A}]}}, "Invalid spec.rules[1].host", "Invalid spec.rules[2].host", "Invalid spec.tls[0].hosts[0]", "Invalid spec.tls[0].hosts[1]", "Invalid spec.tls[0].secretName", "Required spec.rules[2].http.paths"]
- [{spec: {rules: [{http: {paths: [{}, {pathType: Prefix, path: /a//b, backend: {service: {name: 1a}}}, {pathType: ImplementationSpecific, backend: {resource: {}}}]}}]}}, "Invalid spec.rules[0].http.paths[1].backend.service.name", "Invalid spec.rules[0].http.paths[1].path", "Required spec.rules[0].http.paths[0].pathType", "Required spec.rules[0].http.paths[1].backend", "Required spec.rules[0].http.paths[2].backend.resource.kind", "Required spec.rules[0].http.paths[2].backend.resource.name"]
- [{spec: {ingressClassName: a}, metadata: {annotations: {kubernetes.io/ingress.class: b}}}, "Invalid annotations.kubernetes.io/ingress.class"]
update:
- [{spec: {ingressClassName: a}, metadata: {annotations: {kubernetes.io/ingress.class: b}}}]
---
object: {apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: a.io/b}}
create:
- [{spec: {controller: b, parameters: {kind: A, name: a, scope: Namespace}}}, "Invalid spec.controller", "Required spec.parameters.namespace"]
update:
- [{spec: {controller: a.io/c}}, "Invalid spec.controller"]
---
object: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy}
create:
- [{spec: {ingress: [{ports: [{port: 2, endPort: 1}, {port: a, endPort: 1}, {port: 0}], from: [{}, {podSelector: {}, ipBlock: {}}]}]}}, "Forbidden spec.ingress[0].from[1]", "Invalid spec.ingress[0].ports[0].endPort", "Invalid spec.ingress[0].ports[1].endPort", "Invalid spec.ingress[0].ports[2].port", "Required spec.ingress[0].from[0]", "Required spec.ingress[0].from[1].ipBlock.cidr"]
- [{spec: {egress: [{to: [{ipBlock: {cidr: 10.0.0.1/8, except: [10.1.0.0/16, 10.0.0.0/8, 11.0.0.0/16, "::/16"]}}, {ipBlock: {cidr: "::/0", except: ["fd00::/8", 10.0.0.0/8]}}]}]}}, "Invalid spec.egress[0].to[0].ipBlock.except[1]", "Invalid spec.egress[0].to[0].ipBlock.except[2]", "Invalid spec.egress[0].to[0].ipBlock.except[3]", "Invalid spec.egress[0].to[1].ipBlock.except[1]"]
---
object: {apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: 10.9.0.1}, spec: {parentRef: {resource: a, name: a}}}
create:
- [{metadata: {name: null, generateName: 10.9.0.2}}]
- [{metadata: {name: 010.9.0.2}, spec: {parentRef: null}}, "Invalid metadata.name", "Required spec.parentRef"]
update:
- [{spec: {parentRef: {name: b}}}, "Invalid spec.parentRef"]
---
object: {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, spec: {cidrs: [10.9.0.0/24]}}
create:
- [{spec: {cidrs: [10.9.0.1/24, 10.8.0.0/24]}}, "Invalid spec.cidrs", "Invalid spec.cidrs[0]"]
update:
- [{spec: {cidrs: [10.9.0.0/24, "fd00::/64"]}}]
- [{spec: {cidrs: [10.8.0.0/24]}}, "Invalid spec.cidrs[0]"]
---
object: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: "system:A"}}
create:
- [{rules: [{}, {verbs: [get], nonResourceURLs: [/]}]}, "Invalid rules[1].nonResourceURLs", "Required rules[0].apiGroups", "Required rules[0].resources", "Required rules[0].verbs"]
---
object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: a}}
create:
- [{roleRef: {kind: Role}, subjects: [{kind: ServiceAccount, name: A, apiGroup: a}, {kind: User, name: "A b"}, {}]}, "Invalid subjects[0].name", "NotSupported roleRef.kind", "NotSupported subjects[0].apiGroup", "NotSupported subjects[2].kind", "Required subjects[0].namespace", "Required subjects[2].name"]
update:
- [{roleRef: {name: b}}, "Invalid roleRef"]
---
object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: A.io/b}
create:
- [{allowedTopologies: [{}]}, "Duplicate allowedTopologies[0].matchLabelExpressions"]
- [{allowedTopologies: [{matchLabelExpressions: [{key: a, values: [a, b]}]}, {matchLabelExpressions: [{key: a, values: [b, a, a]}]}]}, "Duplicate allowedTopologies[1].matchLabelExpressions", "Duplicate allowedTopologies[1].matchLabelExpressions[0].values[2]"]
update:
- [{allowVolumeExpansion: true, mountOptions: [ro]}]
- [{provisioner: a, parameters: {a: b}, reclaimPolicy: Retain, volumeBindingMode: WaitForFirstConsumer}, "Forbidden parameters", "Forbidden provisioner", "Forbidden reclaimPolicy", "Invalid volumeBindingMode"]
---
object: {apiVersion: storage.k8s.io/v1, kind: CSINode, spec: {drivers: [{name: a, nodeID: a}]}}
update:
- [{spec: {drivers: [{name: b, nodeID: b}, {name: a, nodeID: a}]}}]
- [{spec: {drivers: [{name: b, nodeID: b, topologyKeys: ["", a, a]}, {name: a, nodeID: b}]}}, "Duplicate spec.drivers[0]", "Invalid spec.drivers", "Invalid spec.drivers[0]", "Required spec.drivers[0]"]
---
object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, spec: {attacher: a, nodeName: a, source: {inlineVolumeSpec: {accessModes: [ReadWriteOnce], csi: {driver: a, volumeHandle: a}}}}}
create:
- [{spec: {source: {inlineVolumeSpec: {csi: null, storageClassName: a, volumeMode: Block}}}}, "Forbidden spec.source.inlineVolumeSpec.storageClassName", "Forbidden spec.source.inlineVolumeSpec.volumeMode", "Required spec.source.inlineVolumeSpec", "Required spec.source.inlineVolumeSpec.csi"]
update:
- [{spec: {nodeName: b}}, "Invalid spec"]
---
object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1}
create:
- [{value: 1000000001}, "Forbidden value"]
- [{metadata: {name: system-a}}, "Forbidden metadata.name"]
update:
- [{value: 2, preemptionPolicy: Never}, "Forbidden value", "Invalid preemptionPolicy"]
---
object: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: a}
create:
- [{overhead: {podFixed: {hugepages-2Mi: 1Mi, other: "-1"}}, scheduling: {tolerations: [{operator: Equal}, {operator: Equal}]}}, "Duplicate scheduling.tolerations[1]", "Forbidden overhead", "Invalid overhead.limits[hugepages-2Mi]", "Invalid overhead.limits[other]", "Invalid scheduling.tolerations.tolerations[0].operator", "Invalid scheduling.tolerations.tolerations[1].operator"]
---
object: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration}
create:
- [{webhooks: [{name: a.b, clientConfig: {service: {name: a, path: a}}, sideEffects: Some, admissionReviewVersions: [v2, v2]}]}, "Invalid webhooks[0].admissionReviewVersions", "Invalid webhooks[0].admissionReviewVersions[1]", "Invalid webhooks[0].clientConfig.service.path", "Invalid webhooks[0].name", "NotSupported webhooks[0].sideEffects", "Required webhooks[0].clientConfig.service.name"]
- [{webhooks: [{name: a.b.c, clientConfig: {url: "HTTPS://[::1]:1/a b?#"}, sideEffects: None, admissionReviewVersions: [v1], rules: [{operations: ["*"], apiGroups: [""], apiVersions: [v1], resources: [pods, "*", pods/log, "pods/*", "*/status"]}]}]}]
- [{webhooks: [{name: a.b.c, clientConfig: {url: "https://a:b/"}, sideEffects: None, admissionReviewVersions: [v1], rules: [{operations: ["*", GET], apiVersions: [""], resources: ["*", pods]}]}]}, "Invalid webhooks[0].rules[0].operations", "Invalid webhooks[0].rules[0].resources", "NotSupported webhooks[0].rules[0].operations[1]", "Required webhooks[0].clientConfig.url", "Required webhooks[0].rules[0].apiGroups", "Required webhooks[0].rules[0].apiVersions[0]"]
- [{webhooks: [{name: a.b.c, clientConfig: {url: "a.io:443"}}, {name: a.b.c, clientConfig: {url: "1.2.3.4:443"}}]}, "Duplicate webhooks[1].name", "Invalid webhooks[0].clientConfig.url", "Required webhooks[0].admissionReviewVersions", "Required webhooks[0].sideEffects", "Required webhooks[1].admissionReviewVersions", "Required webhooks[1].clientConfig.url", "Required webhooks[1].sideEffects"]
---
object: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, spec: {validations: [{expression: "true"}], matchConstraints: {resourceRules: [{operations: ["*"], apiGroups: [""], apiVersions: [v1], resources: [pods]}]}}}
create:
- [{spec: {validations: null, matchConstraints: {resourceRules: null}, paramKind: {apiVersion: a/b/c}}}, "Invalid spec.paramKind.apiVersion", "Required spec.auditAnnotations", "Required spec.matchConstraints.resourceRules", "Required spec.paramKind.kind", "Required spec.validations"]
- [{spec: {variables: [{name: in, expression: " "}], validations: [{expression: "true", message: "a\nb", reason: Unauthorized}], auditAnnotations: [{key: a/b}]}}, "Invalid spec.auditAnnotations[0].key", "Invalid spec.validations[0].message", "Invalid spec.variables[0].name", "NotSupported spec.validations[0].reason", "Required spec.auditAnnotations[0].valueExpression", "Required spec.variables[0].expression"]
---
object: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, spec: {policyName: a, validationActions: [Deny]}}
create:
- [{spec: {validationActions: [Deny, Warn, Warn], paramRef: {name: a, selector: {}}}}, "Duplicate spec.validationActions[2]", "Forbidden spec.paramRef.name", "Forbidden spec.paramRef.selector", "Invalid spec.validationActions", "Required spec.paramRef.parameterNotFoundAction"]
---
object: {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema, spec: {priorityLevelConfiguration: {name: a}}}
create:
- [{spec: {matchingPrecedence: 1, rules: [{subjects: [{kind: User, group: {name: a}}], nonResourceRules: [{verbs: [post], nonResourceURLs: ["/a/*", "/a*"]}], resourceRules: [{verbs: ["*", get]}]}]}}, "Forbidden spec.rules[0].subjects[0].group", "Invalid spec.matchingPrecedence", "Invalid spec.rules[0].nonResourceRules[0].nonResourceURLs[1]", "Invalid spec.rules[0].resourceRules[0].verbs", "NotSupported spec.rules[0].nonResourceRules[0].verbs", "Required spec.rules[0].resourceRules[0].apiGroups", "Required spec.rules[0].resourceRules[0].namespaces", "Required spec.rules[0].resourceRules[0].resources", "Required spec.rules[0].subjects[0].user"]
---
object: {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: PriorityLevelConfiguration, spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {}}}}}
create:
- [{spec: {limited: {limitResponse: {queuing: {queues: 1024, handSize: 6}}}}}]
- [{spec: {limited: {limitResponse: {queuing: {queues: 1025, handSize: 6}}}}}, "Invalid spec.limited.limitResponse.queuing.handSize"]
- [{spec: {type: Exempt}}, "Forbidden spec.limited", "Invalid spec.type"]
---
object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, spec: {devices: {requests: [{name: a, firstAvailable: [{name: b, deviceClassName: a}]}]}}}
given_status: {status: {allocation: {devices: {results: [{request: a/b, driver: a, pool: a/b, device: a}]}}, devices: [{driver: a, pool: a/b, device: a}]}}
create:
- [{spec: {devices: {constraints: [{requests: [a, a/b, a/c], matchAttribute: a}, {}], config: [{opaque: {driver: a, parameters: 1}}, {}]}}}, "Invalid spec.devices.config[0].opaque.parameters", "Invalid spec.devices.constraints[0].matchAttribute", "Invalid spec.devices.constraints[0].requests[2]", "Required spec.devices.config[1].opaque", "Required spec.devices.constraints[1].matchAttribute"]
- [{spec: {devices: {requests: [{name: a}, {name: a, exactly: {allocationMode: All, count: 1}}]}}}, "Duplicate spec.devices.requests[1].name", "Invalid spec.devices.requests[1].exactly.count", "Required spec.devices.requests[0]", "Required spec.devices.requests[1].exactly.deviceClassName"]
update:
- [{spec: {devices: {requests: null}}}, "Invalid spec"]
status:
- [{status: {allocation: null}}]
- [{status: {allocation: null, reservedFor: [{resource: pods, name: a, uid: a}]}}, "Forbidden status.reservedFor"]
- [{status: {allocation: {devices: {results: [{request: a, driver: a, pool: a/b, device: a}]}}}}, "Invalid status.allocation"]
- [{status: {devices: [{driver: a, pool: a, device: a, networkData: {ips: [10.0.0.1/24, 10.0.0.1]}}]}}, "Invalid status.devices[0]", "Invalid status.devices[0].networkData.ips[1]"]
---
object: {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, spec: {driver: a, allNodes: true, pool: {name: a, resourceSliceCount: 1}}}
create:
- [{spec: {allNodes: false}}, "Invalid spec.allNodes", "Required spec"]
- [{spec: {devices: [{name: a, attributes: {a: {version: 1.0.0-a.0+01}, b: {version: 1.0.0-01}, 1c: {}, /d: {int: 1, bool: true}}}]}}, "Invalid spec.devices[0].attributes[/d]", "Invalid spec.devices[0].attributes[1c]", "Invalid spec.devices[0].attributes[b].version", "Required spec.devices[0].attributes[/d]", "Required spec.devices[0].attributes[1c]"]
update:
- [{spec: {allNodes: null, nodeName: a, driver: b}}, "Invalid spec.driver", "Invalid spec.nodeName"]
