apiVersion: v1
kind: Secret
metadata:
  name: fleet-platform-auth
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/source: platform-git
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/copy-platform-git/Secret/flux-system/fleet-platform-auth
stringData:
  password: "${sq}${password//'/''}${sq}"
  username: "${sq}${username//'/''}${sq}"
