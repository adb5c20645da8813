apiVersion: v1
kind: ConfigMap
metadata:
  name: fleet-infra-controllers
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: profile/infra-controllers
data:
  path: ./osm_admin/infra-controller-profiles/edge-01
