apiVersion: v1
kind: Secret
metadata:
  name: fleet-auth
  namespace: flux-system
  labels:
    reconcile.fluxcd.io/watch: Enabled
  annotations:
    bootstrap.fn.kpt.dev/source: fleet-git
    bootstrap.fn.kpt.dev/cluster: store-001
    bootstrap.fn.kpt.dev/id: step/copy-fleet-git/Secret/flux-system/fleet-auth
stringData:
  password: "${sq}${password//'/''}${sq}${if_key_is_missing:${#password}}"
  username: "${sq}${username//'/''}${sq}${if_key_is_missing:${#username}}"
