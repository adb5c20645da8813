apiVersion: v1
kind: Namespace
metadata:
  name: store
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: store-front
  namespace: store
spec:
  selector:
    matchLabels: {app: store-front}
  template:
    metadata:
      labels: {app: store-front}
    spec:
      containers:
      - name: web
        image: registry.example.com/acme/store-front:1.0.0
        ports:
        - containerPort: 8080
