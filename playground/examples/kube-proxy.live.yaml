apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: kube-proxy
  namespace: kube-system
  managedFields:
    - manager: kubeadm
      operation: Update
      apiVersion: apps/v1
      time: "2026-01-01T09:00:00Z"
      fieldsType: FieldsV1
      fieldsV1:
        {
          "f:spec":
            {
              "f:revisionHistoryLimit": {},
              "f:selector": {},
              "f:template":
                {
                  "f:metadata": { "f:labels": { ".": {}, "f:k8s-app": {} } },
                  "f:spec":
                    {
                      "f:containers":
                        {
                          'k:{"name":"kube-proxy"}':
                            {
                              ".": {},
                              "f:command": {},
                              "f:imagePullPolicy": {},
                              "f:name": {},
                              "f:resources": {},
                              "f:terminationMessagePath": {},
                              "f:terminationMessagePolicy": {},
                            },
                        },
                      "f:dnsPolicy": {},
                      "f:hostNetwork": {},
                      "f:restartPolicy": {},
                      "f:schedulerName": {},
                      "f:securityContext": {},
                      "f:terminationGracePeriodSeconds": {},
                    },
                },
              "f:updateStrategy":
                {
                  "f:rollingUpdate": { ".": {}, "f:maxSurge": {}, "f:maxUnavailable": {} },
                  "f:type": {},
                },
            },
        }
    - manager: kubectl-set
      operation: Update
      apiVersion: apps/v1
      time: "2026-02-01T09:00:00Z"
      fieldsType: FieldsV1
      fieldsV1:
        {
          "f:spec":
            {
              "f:template":
                { "f:spec": { "f:containers": { 'k:{"name":"kube-proxy"}': { "f:image": {} } } } },
            },
        }
spec:
  selector:
    matchLabels:
      k8s-app: kube-proxy
  template:
    metadata:
      labels:
        k8s-app: kube-proxy
    spec:
      containers:
        - name: kube-proxy
          image: kube-proxy:v1.34.1
          command:
            - kube-proxy
            - --v=2
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: IfNotPresent
      hostNetwork: true
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 1
      maxSurge: 0
  revisionHistoryLimit: 10
