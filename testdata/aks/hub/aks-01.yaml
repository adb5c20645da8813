apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: aks-01-aks-extension
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: aks-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/aks-extension
spec:
  interval: 10m
  retryInterval: 1m
  timeout: 30m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/aks-01/aks-extension
  wait: true
  healthCheckExprs:
  - apiVersion: kubernetesconfiguration.azure.com/v1api20241101
    kind: Extension
    current: "status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' && c.observedGeneration == metadata.generation)"
    failed: "status.conditions.exists(c, c.type == 'Ready' && has(c.severity) && c.severity in ['Warning', 'Error'] && c.observedGeneration == metadata.generation)"
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: aks-01-aks-copy-fleet-git
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: aks-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/aks-copy-fleet-git
spec:
  dependsOn:
  - name: aks-01-aks-extension
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/aks-01/aks-copy-fleet-git
  kubeConfig:
    secretRef:
      name: aks-01-kubeconfig
      key: value
  postBuild:
    substitute:
      sq: "'"
      if_key_is_missing: "]"
    substituteFrom:
    - kind: Secret
      name: fleet-git
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: aks-01-aks-config
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: aks-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/aks-config
spec:
  dependsOn:
  - name: aks-01-aks-extension
  - name: aks-01-aks-copy-fleet-git
  interval: 10m
  retryInterval: 1m
  timeout: 30m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/aks-01/aks-config
  wait: true
  healthCheckExprs:
  - apiVersion: kubernetesconfiguration.azure.com/v1api20241101
    kind: FluxConfiguration
    current: "status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' && c.observedGeneration == metadata.generation)"
    failed: "status.conditions.exists(c, c.type == 'Ready' && has(c.severity) && c.severity in ['Warning', 'Error'] && c.observedGeneration == metadata.generation)"
