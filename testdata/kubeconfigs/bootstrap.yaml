apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: tenant-01
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  hub:
    recipients: [age19fhqq0gdlm0jyl6388a7yuqlx56kzgtqevsh4aku54a7sd6un4fs2vvtjf]
  fleet:
    path: fleet
  kubeconfigs:
  - style: capi
    server: https://tenant-01.example.com:6443
    caSecret: tenant-01-ca
    certSecret: tenant-01-client-certificate
  - style: konnectivity
    port: 6443
