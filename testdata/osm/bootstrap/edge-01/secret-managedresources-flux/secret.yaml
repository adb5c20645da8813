apiVersion: v1
kind: Secret
metadata:
  name: flux-system
  namespace: managed-resources
  annotations:
    bootstrap.fn.kpt.dev/source: flux-system
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/secret-managedresources-flux/Secret/managed-resources/flux-system
stringData:
  password: "${sq}${password//'/''}${sq}"
  username: "${sq}${username//'/''}${sq}"
