apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: eks-01-kube-prometheus-stack
  namespace: flux-system
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: step/prometheus/HelmRepository/flux-system/eks-01-kube-prometheus-stack
spec:
  interval: 1h
  url: https://prometheus-community.github.io/helm-charts
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: eks-01-kube-prometheus-stack
  namespace: flux-system
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: step/prometheus/HelmRelease/flux-system/eks-01-kube-prometheus-stack
spec:
  interval: 10m
  timeout: 10m
  chart:
    spec:
      chart: kube-prometheus-stack
      version: "88.5.3"
      sourceRef:
        kind: HelmRepository
        name: eks-01-kube-prometheus-stack
  releaseName: kube-prometheus-stack
  targetNamespace: kube-prometheus-stack
  storageNamespace: kube-prometheus-stack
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
    prometheus:
      prometheusSpec:
        remoteWrite:
        - url: https://metrics.example.com/api/v1/write
          basicAuth:
            username:
              name: prometheus-remote-write-basic-auth
              key: username
            password:
              name: prometheus-remote-write-basic-auth
              key: password
