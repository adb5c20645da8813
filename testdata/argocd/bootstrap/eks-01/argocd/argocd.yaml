apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: eks-01-argo-cd
  namespace: flux-system
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: step/argocd/HelmRepository/flux-system/eks-01-argo-cd
spec:
  interval: 1h
  url: https://argoproj.github.io/argo-helm
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: eks-01-argo-cd
  namespace: flux-system
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: step/argocd/HelmRelease/flux-system/eks-01-argo-cd
spec:
  interval: 10m
  timeout: 10m
  chart:
    spec:
      chart: argo-cd
      version: "10.1.1"
      sourceRef:
        kind: HelmRepository
        name: eks-01-argo-cd
  releaseName: argo-cd
  targetNamespace: argo-cd
  storageNamespace: argo-cd
  kubeConfig:
    secretRef:
      name: eks-01-kubeconfig
      key: value
  install:
    createNamespace: true
    crds: CreateReplace
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
    remediation:
      retries: -1
  upgrade:
    crds: CreateReplace
    strategy:
      name: RetryOnFailure
      retryInterval: 1m
  values:
    controller:
      metrics:
        enabled: true
        serviceMonitor:
          enabled: true
    dex:
      enabled: false
    global:
      domain: argocd.eks-01.example.com
