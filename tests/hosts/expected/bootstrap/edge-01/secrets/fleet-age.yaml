apiVersion: v1
kind: Secret
metadata:
  name: fleet-age
  namespace: flux-system
  labels: {reconcile.fluxcd.io/watch: Enabled}
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: IfNotPresent
stringData:
  age.agekey: CIPHERTEXT
