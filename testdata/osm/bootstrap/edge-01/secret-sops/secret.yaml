apiVersion: v1
kind: Secret
metadata:
  name: sops-age
  namespace: flux-system
  labels:
    reconcile.fluxcd.io/watch: Enabled
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    bootstrap.fn.kpt.dev/recipient: age1r7upfxsm74vel6uxsgs6z79pe26r42jwg50xv9twu73l8tseqaesum06ff
    kustomize.toolkit.fluxcd.io/ssa: IfNotPresent
    bootstrap.fn.kpt.dev/source: sops-age-edge-01
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/secret-sops/Secret/flux-system/sops-age
stringData:
  age.agekey: "${sq}AGE-SECRET-KEY-${agekey##*AGE-SECRET-KEY-}${sq}${if_key_is_missing:${#agekey}}"
