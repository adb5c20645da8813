apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: fleet-repo
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: cluster/GitRepository/fleet-repo
spec:
  interval: 1m
  url: https://git.example.com/osm/fleet-osm.git
  ref:
    branch: main
  secretRef:
    name: fleet-repo
