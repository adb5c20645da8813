apiVersion: image.toolkit.fluxcd.io/v1
kind: ImageRepository
metadata:
  name: store-front
  namespace: flux-system
spec:
  image: registry.example.com/acme/store-front
  interval: 5m
