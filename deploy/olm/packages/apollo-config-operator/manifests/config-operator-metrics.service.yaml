# Written by `make generate` from hack/xtask. Do not edit.
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: config-operator
    app.kubernetes.io/part-of: apollo-operator
  name: config-operator-metrics
spec:
  ports:
  - name: metrics
    port: 8080
    targetPort: metrics
  selector:
    app.kubernetes.io/name: config-operator
    app.kubernetes.io/part-of: apollo-operator
