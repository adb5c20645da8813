apiVersion: v1
kind: Secret
metadata:
  name: repo-charts
  namespace: argo-cd
  labels:
    argocd.argoproj.io/secret-type: repository
  annotations:
    bootstrap.fn.kpt.dev/source: charts
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: step/argocd-copy-charts/Secret/argo-cd/repo-charts
stringData:
  password: "${sq}${password//'/''}${sq}${if_key_is_missing:${#password}}"
  username: "${sq}${username//'/''}${sq}${if_key_is_missing:${#username}}"
  name: charts
  type: helm
  url: https://charts.example.com
