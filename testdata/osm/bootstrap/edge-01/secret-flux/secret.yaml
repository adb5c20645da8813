apiVersion: v1
kind: Secret
metadata:
  name: flux-system
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/source: flux-system
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/secret-flux/Secret/flux-system/flux-system
stringData:
  password: "${sq}${password//'/''}${sq}"
  username: "${sq}${username//'/''}${sq}"
