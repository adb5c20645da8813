apiVersion: v1
kind: Secret
metadata:
  name: fleet-repo
  namespace: managed-resources
  annotations:
    bootstrap.fn.kpt.dev/source: fleet-repo
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/secret-managedresources-fleet/Secret/managed-resources/fleet-repo
stringData:
  password: "${sq}${password//'/''}${sq}"
  username: "${sq}${username//'/''}${sq}"
