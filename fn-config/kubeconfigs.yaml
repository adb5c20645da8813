# Two kubeconfig Secrets for the hub, from certificates that you issue. Beside this file belong
# the Secrets tenant-01-ca, tenant-01-client-certificate and tenant-01-konnectivity-certificate,
# one a file. The first run seals them in place; testdata/kubeconfigs has all three.
apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: tenant-01
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  hub:
    # The public half of the hub's age key. Put yours here: nobody holds this one's private half.
    recipients: [age19fhqq0gdlm0jyl6388a7yuqlx56kzgtqevsh4aku54a7sd6un4fs2vvtjf]
  fleet:
    # Where this folder sits in the repository that the hub syncs.
    path: fleet
  kubeconfigs:
  # tenant-01-kubeconfig with key `value`: the Secret through which other sections' steps
  # reach this cluster.
  - style: capi
    server: https://tenant-01.example.com:6443
    # These two are the defaults. The CA's own key is not needed.
    caSecret: tenant-01-ca
    certSecret: tenant-01-client-certificate
  # tenant-01-konnectivity-kubeconfig, with Kamaji's key, labels and checksum.
  - style: konnectivity
    # The API server's port on localhost.
    port: 6443
