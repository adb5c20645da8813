apiVersion: v1
kind: Secret
metadata:
  name: sw-catalogs
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/source: sw-catalogs
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/secret-catalogs/Secret/flux-system/sw-catalogs
stringData:
  password: "${sq}${password//'/''}${sq}"
  username: "${sq}${username//'/''}${sq}"
