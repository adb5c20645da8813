apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  name: edge-01-flux
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/OCIRepository/flux
spec:
  interval: 1h
  url: oci://ghcr.io/fluxcd/flux-manifests
  ref:
    tag: v2.8.8
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: edge-01-flux
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/flux
spec:
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: false
  deletionPolicy: Orphan
  sourceRef:
    kind: OCIRepository
    name: edge-01-flux
  path: ./
  kubeConfig:
    secretRef:
      name: edge-01-kubeconfig
      key: value
  wait: true
  patches:
  - target:
      kind: Deployment
      name: kustomize-controller
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --requeue-dependency=2s
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --feature-gates=CancelHealthCheckOnNewRevision=true
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: edge-01-namespaces
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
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
  path: ./fleet/bootstrap/edge-01/namespaces
  kubeConfig:
    secretRef:
      name: edge-01-kubeconfig
      key: value
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: edge-01-secrets
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/key: generated
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/secrets
spec:
  dependsOn:
  - name: edge-01-namespaces
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/edge-01/secrets
  kubeConfig:
    secretRef:
      name: edge-01-kubeconfig
      key: value
  healthChecks:
  - apiVersion: v1
    kind: Secret
    name: fleet-age
    namespace: flux-system
  healthCheckExprs:
  - apiVersion: v1
    kind: Secret
    current: "true"
    failed: "!(metadata.?annotations[?'bootstrap.fn.kpt.dev/recipient'].orValue('') != '' && metadata.?annotations[?'bootstrap.fn.kpt.dev/recipient'].orValue('age17lnv525vfuajmtalaymmkumjayqahr4h5r8hc6t58xtxd0gmwadq9g7vz0') == 'age17lnv525vfuajmtalaymmkumjayqahr4h5r8hc6t58xtxd0gmwadq9g7vz0' && metadata.?annotations[?'bootstrap.fn.kpt.dev/recipient2'].orValue('') == '')"
  decryption:
    provider: sops
    secretRef:
      name: sops-age
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: edge-01-copy-fleet-git
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/copy-fleet-git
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
  path: ./fleet/bootstrap/edge-01/copy-fleet-git
  kubeConfig:
    secretRef:
      name: edge-01-kubeconfig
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
  name: edge-01-copy-platform-git
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/copy-platform-git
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
  path: ./fleet/bootstrap/edge-01/copy-platform-git
  kubeConfig:
    secretRef:
      name: edge-01-kubeconfig
      key: value
  postBuild:
    substitute:
      sq: "'"
      if_key_is_missing: "]"
    substituteFrom:
    - kind: Secret
      name: platform-git
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: edge-01-copy-registry
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/copy-registry
spec:
  dependsOn:
  - name: edge-01-namespaces
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/edge-01/copy-registry
  kubeConfig:
    secretRef:
      name: edge-01-kubeconfig
      key: value
  postBuild:
    substitute:
      sq: "'"
      if_key_is_missing: "]"
    substituteFrom:
    - kind: Secret
      name: registry
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: edge-01-sync
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/sync
spec:
  dependsOn:
  - name: edge-01-secrets
  - name: edge-01-copy-fleet-git
  - name: edge-01-copy-platform-git
  - name: edge-01-copy-registry
  interval: 10m
  retryInterval: 1m
  timeout: 1m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/edge-01/sync
  kubeConfig:
    secretRef:
      name: edge-01-kubeconfig
      key: value
  healthChecks:
  - apiVersion: source.toolkit.fluxcd.io/v1
    kind: GitRepository
    name: fleet
    namespace: flux-system
  - apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    name: fleet
    namespace: flux-system
  healthCheckExprs:
  - apiVersion: source.toolkit.fluxcd.io/v1
    kind: GitRepository
    current: "status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')"
    failed: "status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')"
  - apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    current: "status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')"
    failed: "status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')"
