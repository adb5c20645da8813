apiVersion: v1
kind: ConfigMap
metadata:
  name: fleet-infra-controllers
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: store-002
    bootstrap.fn.kpt.dev/id: profile/infra-controllers
data:
  path: ./fleet/profiles/store-002/infra-controllers
