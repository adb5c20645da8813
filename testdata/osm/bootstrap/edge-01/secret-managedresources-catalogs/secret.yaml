apiVersion: v1
kind: Secret
metadata:
  name: sw-catalogs
  namespace: managed-resources
  labels:
    reconcile.fluxcd.io/watch: Enabled
  annotations:
    bootstrap.fn.kpt.dev/source: sw-catalogs
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/secret-managedresources-catalogs/Secret/managed-resources/sw-catalogs
stringData:
  password: "${sq}${password//'/''}${sq}${if_key_is_missing:${#password}}"
  username: "${sq}${username//'/''}${sq}${if_key_is_missing:${#username}}"
