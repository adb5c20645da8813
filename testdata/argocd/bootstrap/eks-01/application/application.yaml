apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: cluster-services
  namespace: argo-cd
  annotations:
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: step/application/Application/argo-cd/cluster-services
spec:
  project: default
  source:
    repoURL: https://charts.example.com
    chart: platform-services
    targetRevision: "1.4.0"
    helm:
      valuesObject:
        ingress:
          enabled: true
  destination:
    server: https://kubernetes.default.svc
    namespace: argo-cd
  syncPolicy:
    automated: {}
    syncOptions:
    - "CreateNamespace=true"
    - "ServerSideApply=true"
