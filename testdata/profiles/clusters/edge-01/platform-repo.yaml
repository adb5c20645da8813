apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: fleet-platform
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: cluster/GitRepository/fleet-platform
spec:
  interval: 1m
  url: https://git.example.com/acme/platform.git
  ref:
    branch: stable
  secretRef:
    name: fleet-platform-auth
