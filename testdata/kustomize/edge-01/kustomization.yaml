# One cluster, with a label of your own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
generators:
- ../config
labels:
- pairs:
    team: platform
