apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: aks-01
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  fleet:
    url: https://git.example.com/acme/fleet.git
    path: fleet
    auth: {copy: fleet-git}
  aks:
    owner: {name: aks-01}
    name: store
    interval: 60s
    kustomizations:
    - name: dev-app
      path: dev/app
      force: true
    - name: dev-image
      path: dev/image-update
      force: true
      dependsOn: [dev-app]
    - name: dev-flagger
      path: dev/flagger
      force: true
      dependsOn: [dev-app]
    - name: dev-canary-store-front
      path: dev/canary
      force: true
      dependsOn: [dev-app, dev-flagger]
