apiVersion: v1
kind: Secret
metadata:
  name: flux-system
  namespace: flux-system
  labels:
    reconcile.fluxcd.io/watch: Enabled
  annotations:
    bootstrap.fn.kpt.dev/source: flux-system
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/secret-flux/Secret/flux-system/flux-system
stringData:
  password: "${sq}${password//'/''}${sq}${if_key_is_missing:${#password}}"
  username: "${sq}${username//'/''}${sq}${if_key_is_missing:${#username}}"
