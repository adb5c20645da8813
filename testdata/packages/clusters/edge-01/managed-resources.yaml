apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: fleet-managed-resources
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: cluster/Kustomization/fleet-managed-resources
spec:
  dependsOn:
  - name: fleet
  - name: fleet-infra-configs
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: fleet
  path: ./fleet/profiles/edge-01/managed-resources
  wait: true
