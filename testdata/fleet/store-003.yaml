apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: store-003
  namespace: stores
  labels:
    tier: store
spec: {}
