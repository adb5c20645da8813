# Three clusters, whose steps get a prefix.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
generators:
- config
components:
- ../references
namePrefix: retail-
