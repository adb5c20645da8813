apiVersion: v1
kind: Secret
metadata:
  name: fleet-repo
  namespace: managed-resources
  labels:
    reconcile.fluxcd.io/watch: Enabled
  annotations:
    bootstrap.fn.kpt.dev/source: fleet-repo
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/secret-managedresources-fleet/Secret/managed-resources/fleet-repo
stringData:
  password: "${sq}${password//'/''}${sq}${if_key_is_missing:${#password}}"
  username: "${sq}${username//'/''}${sq}${if_key_is_missing:${#username}}"
