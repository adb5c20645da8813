apiVersion: v1
kind: Secret
metadata:
  name: fleet-platform-auth
  namespace: flux-system
  labels:
    reconcile.fluxcd.io/watch: Enabled
  annotations:
    bootstrap.fn.kpt.dev/source: platform-git
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/copy-platform-git/Secret/flux-system/fleet-platform-auth
stringData:
  password: "${sq}${password//'/''}${sq}${if_key_is_missing:${#password}}"
  username: "${sq}${username//'/''}${sq}${if_key_is_missing:${#username}}"
