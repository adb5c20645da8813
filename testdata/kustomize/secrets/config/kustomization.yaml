# The shared config, for another part.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../../config
patches:
- target: {kind: ClusterBootstrap}
  patch: |
    - {op: add, path: /spec/part, value: step/secrets}
