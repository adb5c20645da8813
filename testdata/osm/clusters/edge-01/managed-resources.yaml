apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: managed-resources
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/key: generated
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: cluster/Kustomization/managed-resources
spec:
  dependsOn:
  - name: flux-system
  - name: infra-configs
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: fleet-repo
  path: ./osm_admin/managed-resources/edge-01
  wait: true
  decryption:
    provider: sops
    secretRef:
      name: sops-age
