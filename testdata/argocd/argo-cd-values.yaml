apiVersion: v1
kind: ConfigMap
metadata:
  name: argo-cd-values
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  values.yaml: |
    controller:
      metrics:
        enabled: true
        serviceMonitor:
          enabled: true
    dex:
      enabled: false
