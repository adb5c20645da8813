apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
metadata:
  annotations:
    bootstrap.fn.kpt.dev/id: listing
resources:
- hub/store-001.yaml
- hub/store-002.yaml
- hub/store-003.yaml
- store-003.yaml # from hub.resources
