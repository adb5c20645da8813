apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  name: store-003-flux
  namespace: stores
  annotations:
    bootstrap.fn.kpt.dev/cluster: store-003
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
  name: store-003-flux
  namespace: stores
  annotations:
    bootstrap.fn.kpt.dev/cluster: store-003
    bootstrap.fn.kpt.dev/id: hub/Kustomization/flux
spec:
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: false
  deletionPolicy: Orphan
  sourceRef:
    kind: OCIRepository
    name: store-003-flux
  path: ./
  kubeConfig:
    secretRef:
      name: store-003-kubeconfig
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
  name: store-003-secrets
  namespace: stores
  annotations:
    bootstrap.fn.kpt.dev/key: generated
    bootstrap.fn.kpt.dev/cluster: store-003
    bootstrap.fn.kpt.dev/id: hub/Kustomization/secrets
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
  path: ./fleet/bootstrap/store-003/secrets
  kubeConfig:
    secretRef:
      name: store-003-kubeconfig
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
    failed: "!(metadata.?annotations[?'bootstrap.fn.kpt.dev/recipient'].orValue('') != '' && metadata.?annotations[?'bootstrap.fn.kpt.dev/recipient'].orValue('age18yf0wljglrc5wkdsg45ur8ve096qan0kqgasdkn8ztvtk3zqsf9s6eh0mx') == 'age18yf0wljglrc5wkdsg45ur8ve096qan0kqgasdkn8ztvtk3zqsf9s6eh0mx' && metadata.?annotations[?'bootstrap.fn.kpt.dev/recipient2'].orValue('') == '')"
  decryption:
    provider: sops
    secretRef:
      name: sops-age
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: store-003-copy-fleet-git
  namespace: stores
  annotations:
    bootstrap.fn.kpt.dev/cluster: store-003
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
  path: ./fleet/bootstrap/store-003/copy-fleet-git
  kubeConfig:
    secretRef:
      name: store-003-kubeconfig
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
  name: store-003-sync
  namespace: stores
  annotations:
    bootstrap.fn.kpt.dev/cluster: store-003
    bootstrap.fn.kpt.dev/id: hub/Kustomization/sync
spec:
  dependsOn:
  - name: store-003-secrets
  - name: store-003-copy-fleet-git
  interval: 10m
  retryInterval: 1m
  timeout: 1m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./fleet/bootstrap/store-003/sync
  kubeConfig:
    secretRef:
      name: store-003-kubeconfig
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
