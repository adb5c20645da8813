apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
metadata:
  annotations:
    bootstrap.fn.kpt.dev/id: listing
resources:
- hub/tenant-01.yaml
