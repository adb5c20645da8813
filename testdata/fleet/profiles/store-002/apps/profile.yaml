apiVersion: v1
kind: ConfigMap
metadata:
  name: fleet-apps
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: store-002
    bootstrap.fn.kpt.dev/id: profile/apps
data:
  path: ./fleet/profiles/store-002/apps
