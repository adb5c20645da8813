# The objects of the step `secrets`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
generators:
- config
