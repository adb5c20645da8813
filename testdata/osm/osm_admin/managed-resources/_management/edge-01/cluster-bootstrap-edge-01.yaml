apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: edge-01-bstrp-ns
  namespace: managed-resources
  labels:
    cluster: edge-01
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/ns
spec:
  dependsOn:
  - name: edge-01
    namespace: managed-resources
  interval: 5m
  retryInterval: 1m
  timeout: 5m
  prune: false
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./bootstrap/edge-01/ns
  kubeConfig:
    secretRef:
      name: kubeconfig-edge-01
      key: kubeconfig
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: edge-01-bstrp-secret-flux
  namespace: managed-resources
  labels:
    cluster: edge-01
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/secret-flux
spec:
  dependsOn:
  - name: edge-01-bstrp-ns
  interval: 5m
  retryInterval: 1m
  timeout: 5m
  prune: true
  force: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./bootstrap/edge-01/secret-flux
  kubeConfig:
    secretRef:
      name: kubeconfig-edge-01
      key: kubeconfig
  postBuild:
    substitute:
      sq: "'"
      if_key_is_missing: "]"
    substituteFrom:
    - kind: Secret
      name: flux-system
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: edge-01-bstrp-secret-fleet
  namespace: managed-resources
  labels:
    cluster: edge-01
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/secret-fleet
spec:
  dependsOn:
  - name: edge-01-bstrp-ns
  interval: 5m
  retryInterval: 1m
  timeout: 5m
  prune: true
  force: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./bootstrap/edge-01/secret-fleet
  kubeConfig:
    secretRef:
      name: kubeconfig-edge-01
      key: kubeconfig
  postBuild:
    substitute:
      sq: "'"
      if_key_is_missing: "]"
    substituteFrom:
    - kind: Secret
      name: fleet-repo
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: edge-01-bstrp-secret-catalogs
  namespace: managed-resources
  labels:
    cluster: edge-01
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/secret-catalogs
spec:
  dependsOn:
  - name: edge-01-bstrp-ns
  interval: 5m
  retryInterval: 1m
  timeout: 5m
  prune: true
  force: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./bootstrap/edge-01/secret-catalogs
  kubeConfig:
    secretRef:
      name: kubeconfig-edge-01
      key: kubeconfig
  postBuild:
    substitute:
      sq: "'"
      if_key_is_missing: "]"
    substituteFrom:
    - kind: Secret
      name: sw-catalogs
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: edge-01-bstrp-secret-managedresources-flux
  namespace: managed-resources
  labels:
    cluster: edge-01
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/secret-managedresources-flux
spec:
  dependsOn:
  - name: edge-01-bstrp-ns
  interval: 5m
  retryInterval: 1m
  timeout: 5m
  prune: true
  force: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./bootstrap/edge-01/secret-managedresources-flux
  kubeConfig:
    secretRef:
      name: kubeconfig-edge-01
      key: kubeconfig
  postBuild:
    substitute:
      sq: "'"
      if_key_is_missing: "]"
    substituteFrom:
    - kind: Secret
      name: flux-system
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: edge-01-bstrp-secret-managedresources-fleet
  namespace: managed-resources
  labels:
    cluster: edge-01
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/secret-managedresources-fleet
spec:
  dependsOn:
  - name: edge-01-bstrp-ns
  interval: 5m
  retryInterval: 1m
  timeout: 5m
  prune: true
  force: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./bootstrap/edge-01/secret-managedresources-fleet
  kubeConfig:
    secretRef:
      name: kubeconfig-edge-01
      key: kubeconfig
  postBuild:
    substitute:
      sq: "'"
      if_key_is_missing: "]"
    substituteFrom:
    - kind: Secret
      name: fleet-repo
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: edge-01-bstrp-secret-managedresources-catalogs
  namespace: managed-resources
  labels:
    cluster: edge-01
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/secret-managedresources-catalogs
spec:
  dependsOn:
  - name: edge-01-bstrp-ns
  interval: 5m
  retryInterval: 1m
  timeout: 5m
  prune: true
  force: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./bootstrap/edge-01/secret-managedresources-catalogs
  kubeConfig:
    secretRef:
      name: kubeconfig-edge-01
      key: kubeconfig
  postBuild:
    substitute:
      sq: "'"
      if_key_is_missing: "]"
    substituteFrom:
    - kind: Secret
      name: sw-catalogs
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: edge-01-bstrp-secret-sops
  namespace: managed-resources
  labels:
    cluster: edge-01
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/secret-sops
spec:
  dependsOn:
  - name: edge-01-bstrp-ns
  interval: 5m
  retryInterval: 1m
  timeout: 5m
  prune: true
  force: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./bootstrap/edge-01/secret-sops
  kubeConfig:
    secretRef:
      name: kubeconfig-edge-01
      key: kubeconfig
  healthChecks:
  - apiVersion: v1
    kind: Secret
    name: sops-age
    namespace: flux-system
  healthCheckExprs:
  - apiVersion: v1
    kind: Secret
    current: "true"
    failed: "!(metadata.?annotations[?'bootstrap.fn.kpt.dev/source'].orValue('') != '' && metadata.?annotations[?'bootstrap.fn.kpt.dev/recipient'].orValue('age1r7upfxsm74vel6uxsgs6z79pe26r42jwg50xv9twu73l8tseqaesum06ff') == 'age1r7upfxsm74vel6uxsgs6z79pe26r42jwg50xv9twu73l8tseqaesum06ff' && metadata.?annotations[?'bootstrap.fn.kpt.dev/recipient2'].orValue('') == '')"
  postBuild:
    substitute:
      sq: "'"
      if_key_is_missing: "]"
    substituteFrom:
    - kind: Secret
      name: sops-age-edge-01
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  name: edge-01-bstrp-install
  namespace: managed-resources
  labels:
    cluster: edge-01
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/OCIRepository/install
spec:
  interval: 1h
  url: oci://ghcr.io/fluxcd/flux-manifests
  ref:
    tag: v2.8.8
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: edge-01-bstrp-install
  namespace: managed-resources
  labels:
    cluster: edge-01
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/install
spec:
  dependsOn:
  - name: edge-01-bstrp-ns
  interval: 5m
  retryInterval: 1m
  timeout: 5m
  prune: false
  deletionPolicy: Orphan
  sourceRef:
    kind: OCIRepository
    name: edge-01-bstrp-install
  path: ./
  kubeConfig:
    secretRef:
      name: kubeconfig-edge-01
      key: kubeconfig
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
  name: edge-01-bstrp-fluxctrl
  namespace: managed-resources
  labels:
    cluster: edge-01
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: hub/Kustomization/fluxctrl
spec:
  dependsOn:
  - name: edge-01-bstrp-ns
  - name: edge-01-bstrp-secret-flux
  - name: edge-01-bstrp-secret-fleet
  - name: edge-01-bstrp-secret-catalogs
  - name: edge-01-bstrp-secret-managedresources-flux
  - name: edge-01-bstrp-secret-managedresources-fleet
  - name: edge-01-bstrp-secret-managedresources-catalogs
  - name: edge-01-bstrp-secret-sops
  interval: 5m
  retryInterval: 20s
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  path: ./bootstrap/edge-01/fluxctrl
  kubeConfig:
    secretRef:
      name: kubeconfig-edge-01
      key: kubeconfig
  healthChecks:
  - apiVersion: source.toolkit.fluxcd.io/v1
    kind: GitRepository
    name: flux-system
    namespace: flux-system
  - apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    name: flux-system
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
