apiVersion: kubernetesconfiguration.azure.com/v1api20241101
kind: Extension
metadata:
  name: aks-01-flux
  namespace: flux-system
  annotations:
    serviceoperator.azure.com/reconcile-policy: detach-on-delete
    bootstrap.fn.kpt.dev/cluster: aks-01
    bootstrap.fn.kpt.dev/id: step/aks-extension/Extension/flux-system/aks-01-flux
spec:
  azureName: aks-aks-01-fluxcd
  owner:
    group: containerservice.azure.com
    kind: ManagedCluster
    name: aks-01
  extensionType: microsoft.flux
  autoUpgradeMinorVersion: true
  scope:
    cluster:
      releaseNamespace: flux-system
  configurationSettings:
    image-automation-controller.enabled: "true"
    image-reflector-controller.enabled: "true"
    notification-controller.enabled: "true"
