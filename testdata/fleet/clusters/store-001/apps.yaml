apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: fleet-apps
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/key: generated
    bootstrap.fn.kpt.dev/cluster: store-001
    bootstrap.fn.kpt.dev/id: cluster/Kustomization/fleet-apps
spec:
  dependsOn:
  - name: fleet
  - name: fleet-managed-resources
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: fleet
  path: ./fleet/profiles/store-001/apps
  wait: true
  decryption:
    provider: sops
    secretRef:
      name: fleet-age
