apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cni
  namespace: kube-system
spec:
  selector:
    matchLabels: {app: cni}
  template:
    metadata:
      labels: {app: cni}
    spec:
      hostNetwork: true
      tolerations:
      - operator: Exists
      containers:
      - name: cni
        image: registry.example.com/acme/cni:1.0.0
