apiVersion: v1
kind: ConfigMap
metadata:
  name: fleet-apps
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: profile/apps
data:
  path: ./osm_admin/app-profiles/edge-01
