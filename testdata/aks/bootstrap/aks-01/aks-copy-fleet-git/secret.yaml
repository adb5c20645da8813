apiVersion: v1
kind: Secret
metadata:
  name: store-repo-secrets
  namespace: flux-system
  labels:
    reconcile.fluxcd.io/watch: Enabled
  annotations:
    bootstrap.fn.kpt.dev/source: fleet-git
    bootstrap.fn.kpt.dev/cluster: aks-01
    bootstrap.fn.kpt.dev/id: step/aks-copy-fleet-git/Secret/flux-system/store-repo-secrets
stringData:
  password: "${sq}${password//'/''}${sq}${if_key_is_missing:${#password}}"
  username: "${sq}${username//'/''}${sq}${if_key_is_missing:${#username}}"
