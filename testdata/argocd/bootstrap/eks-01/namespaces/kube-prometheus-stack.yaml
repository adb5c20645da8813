apiVersion: v1
kind: Namespace
metadata:
  name: kube-prometheus-stack
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: IfNotPresent
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: step/namespaces/Namespace//kube-prometheus-stack
