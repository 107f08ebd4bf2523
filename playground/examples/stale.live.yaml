apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
  creationTimestamp: "2026-01-01T09:00:00Z"
  resourceVersion: "42"
  managedFields:
    - manager: kubectl-create
      operation: Update
      apiVersion: v1
      time: "2026-01-01T09:00:00Z"
      fieldsType: FieldsV1
      fieldsV1: { "f:data": { ".": {}, "f:mode": {} } }
    - manager: db-operator
      operation: Update
      apiVersion: v1
      time: "2026-02-01T09:00:00Z"
      fieldsType: FieldsV1
      fieldsV1: { "f:data": { "f:endpoint": {} } }
data:
  mode: fast
  endpoint: db-2.shop
