apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: edge-01
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  cluster:
    key: none
  fleet:
    url: https://git.example.com/acme/fleet.git
    path: fleet
  flux: {}
  packages:
    staged:
    - name: cni
      path: staged/cni
      before: [flux]
    - name: monitoring
      path: staged/monitoring
      dependsOn: [cni]
    - name: node-agent
      path: staged/node-agent
