apiVersion: v1
kind: Secret
metadata:
  name: registry
  namespace: shop
  annotations:
    kustomize.toolkit.fluxcd.io/force: enabled
    bootstrap.fn.kpt.dev/source: registry
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/copy-registry/Secret/shop/registry
type: kubernetes.io/dockerconfigjson
stringData:
  ".dockerconfigjson": "${sq}${dockerconfigjson//'/''}${sq}${if_key_is_missing:${#dockerconfigjson}}"
