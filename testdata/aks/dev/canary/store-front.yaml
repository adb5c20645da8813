apiVersion: flagger.app/v1beta1
kind: Canary
metadata:
  name: store-front
  namespace: store
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: store-front}
  service: {port: 8080}
  analysis: {interval: 1m, threshold: 5, iterations: 3}
