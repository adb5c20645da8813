apiVersion: v1
kind: Secret
metadata:
  name: cloudflare-api-token-secret
  namespace: cert-manager
  annotations:
    bootstrap.fn.kpt.dev/source: cloudflare
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: step/cert-manager-copy-cloudflare/Secret/cert-manager/cloudflare-api-token-secret
stringData:
  api-token: "${sq}${token//'/''}${sq}${if_key_is_missing:${#token}}"
