apiVersion: v1
kind: Secret
metadata:
  name: sw-catalogs
  namespace: managed-resources
  annotations:
    bootstrap.fn.kpt.dev/source: sw-catalogs
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/secret-managedresources-catalogs/Secret/managed-resources/sw-catalogs
stringData:
  password: "${sq}${password//'/''}${sq}"
  username: "${sq}${username//'/''}${sq}"
