apiVersion: kubernetesconfiguration.azure.com/v1api20241101
kind: FluxConfiguration
metadata:
  name: aks-01-store
  namespace: flux-system
  annotations:
    serviceoperator.azure.com/reconcile-policy: detach-on-delete
    bootstrap.fn.kpt.dev/cluster: aks-01
    bootstrap.fn.kpt.dev/id: step/aks-config/FluxConfiguration/flux-system/aks-01-store
spec:
  azureName: store
  owner:
    group: containerservice.azure.com
    kind: ManagedCluster
    name: aks-01
  namespace: flux-system
  scope: cluster
  suspend: false
  sourceKind: GitRepository
  gitRepository:
    url: https://git.example.com/acme/fleet.git
    repositoryRef:
      branch: main
    localAuthRef: store-repo-secrets
    syncIntervalInSeconds: 60
  kustomizations:
    dev-app:
      path: ./fleet/dev/app
      prune: true
      force: true
      wait: true
      syncIntervalInSeconds: 60
    dev-image:
      path: ./fleet/dev/image-update
      dependsOn:
      - dev-app
      prune: true
      force: true
      wait: true
      syncIntervalInSeconds: 60
    dev-flagger:
      path: ./fleet/dev/flagger
      dependsOn:
      - dev-app
      prune: true
      force: true
      wait: true
      syncIntervalInSeconds: 60
    dev-canary-store-front:
      path: ./fleet/dev/canary
      dependsOn:
      - dev-app
      - dev-flagger
      prune: true
      force: true
      wait: true
      syncIntervalInSeconds: 60
