apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: eks-01-aws-auth
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/aws-auth
spec:
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/eks-01/aws-auth
  kubeConfig:
    secretRef:
      name: eks-01-kubeconfig
      key: value
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: eks-01-namespaces
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/namespaces
spec:
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: false
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/eks-01/namespaces
  kubeConfig:
    secretRef:
      name: eks-01-kubeconfig
      key: value
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: eks-01-prometheus-secrets
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/prometheus-secrets
spec:
  dependsOn:
  - name: eks-01-namespaces
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/eks-01/prometheus-secrets
  kubeConfig:
    secretRef:
      name: eks-01-kubeconfig
      key: value
  decryption:
    provider: sops
    secretRef:
      name: sops-age
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: eks-01-prometheus
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/prometheus
spec:
  dependsOn:
  - name: eks-01-aws-auth
  - name: eks-01-prometheus-secrets
  - name: eks-01-namespaces
  interval: 10m
  retryInterval: 1m
  timeout: 2m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/eks-01/prometheus
  wait: true
  healthCheckExprs:
  - apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    current: "status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')"
    failed: "status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')"
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: eks-01-argocd-copy-charts
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/argocd-copy-charts
spec:
  dependsOn:
  - name: eks-01-namespaces
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/eks-01/argocd-copy-charts
  kubeConfig:
    secretRef:
      name: eks-01-kubeconfig
      key: value
  postBuild:
    substitute:
      sq: "'"
      if_key_is_missing: "]"
    substituteFrom:
    - kind: Secret
      name: charts
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: eks-01-argocd
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/argocd
spec:
  dependsOn:
  - name: eks-01-prometheus
  - name: eks-01-argocd-copy-charts
  - name: eks-01-namespaces
  interval: 10m
  retryInterval: 1m
  timeout: 2m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/eks-01/argocd
  wait: true
  healthCheckExprs:
  - apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    current: "status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')"
    failed: "status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')"
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: eks-01-cert-manager-copy-cloudflare
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/cert-manager-copy-cloudflare
spec:
  dependsOn:
  - name: eks-01-namespaces
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/eks-01/cert-manager-copy-cloudflare
  kubeConfig:
    secretRef:
      name: eks-01-kubeconfig
      key: value
  postBuild:
    substitute:
      sq: "'"
      if_key_is_missing: "]"
    substituteFrom:
    - kind: Secret
      name: cloudflare
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: eks-01-application
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/application
spec:
  dependsOn:
  - name: eks-01-argocd
  - name: eks-01-cert-manager-copy-cloudflare
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/eks-01/application
  kubeConfig:
    secretRef:
      name: eks-01-kubeconfig
      key: value
  wait: true
  healthCheckExprs:
  - apiVersion: argoproj.io/v1alpha1
    kind: Application
    current: "status.health.status == 'Healthy' && status.sync.status != 'Unknown'"
    failed: "has(status.conditions) && status.conditions.exists(c, c.type.endsWith('Error')) || status.health.status == 'Degraded'"
