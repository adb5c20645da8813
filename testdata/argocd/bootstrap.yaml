apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: eks-01
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  hub:
    recipients: [age19fhqq0gdlm0jyl6388a7yuqlx56kzgtqevsh4aku54a7sd6un4fs2vvtjf]
  fleet:
    path: fleet
  argocd:
    awsAuth:
      nodeRoles:
      - arn:aws:iam::111122223333:role/eks/eks-01-nodes
      roles:
      - arn: arn:aws:iam::111122223333:role/platform-admin
        groups: ["system:masters"]
      users:
      - arn: arn:aws:iam::111122223333:user/auditor
        groups: [viewers]
    prometheus:
      remoteWrite:
        password: {seal: remote-write}
      values:
        prometheus:
          prometheusSpec:
            remoteWrite:
            - url: https://metrics.example.com/api/v1/write
              basicAuth:
                username: {name: prometheus-remote-write-basic-auth, key: username}
                password: {name: prometheus-remote-write-basic-auth, key: password}
    valuesFrom:
    - name: argo-cd-values
    values:
      global:
        domain: argocd.eks-01.example.com
    repositories:
    - name: charts
      type: helm
      url: https://charts.example.com
      auth: {copy: charts}
    certManager:
      cloudflareToken: {copy: cloudflare}
    application:
      repoURL: https://charts.example.com
      chart: platform-services
      targetRevision: 1.4.0
      values:
        ingress: {enabled: true}
