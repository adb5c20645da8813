apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
metadata:
  annotations:
    bootstrap.fn.kpt.dev/id: listing
resources:
- osm_admin/managed-resources/_management/edge-01/cluster-bootstrap-edge-01.yaml
- osm_admin/managed-resources/_management/edge-01/sops-age-edge-01.yaml
