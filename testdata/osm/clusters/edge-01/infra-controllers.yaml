apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: infra-controllers
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/key: generated
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: cluster/Kustomization/infra-controllers
spec:
  dependsOn:
  - name: flux-system
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: fleet-repo
  path: ./osm_admin/infra-controller-profiles/edge-01
  wait: true
  decryption:
    provider: sops
    secretRef:
      name: sops-age
