apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: tenant-01-kubeconfigs
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: tenant-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/kubeconfigs
spec:
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  force: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/tenant-01/kubeconfigs
  decryption:
    provider: sops
    secretRef:
      name: sops-age
