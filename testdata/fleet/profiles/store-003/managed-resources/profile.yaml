apiVersion: v1
kind: ConfigMap
metadata:
  name: fleet-managed-resources
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: store-003
    bootstrap.fn.kpt.dev/id: profile/managed-resources
data:
  path: ./fleet/profiles/store-003/managed-resources
