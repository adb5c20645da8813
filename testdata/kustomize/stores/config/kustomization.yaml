# An overlay of the shared config.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../../config
patches:
- path: clusters.yaml
