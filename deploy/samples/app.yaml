# An app with its configuration, for the Apollo in quickstart.yaml. The app's pods load the Secret orders-dev-client with
# envFrom. Pods that have no Apollo client mount the ConfigMap orders instead.
apiVersion: k8s.apolloconfig.com/v1
kind: ApolloApp
metadata:
  name: orders
spec:
  apolloEnvRef:
    - name: quickstart-demo
  namespaces:
    - name: db.yaml
---
apiVersion: k8s.apolloconfig.com/v1
kind: ApolloConfig
metadata:
  name: orders
spec:
  appRef:
    name: orders
  data:
    timeout: "30"
---
apiVersion: k8s.apolloconfig.com/v1
kind: ApolloConfig
metadata:
  name: orders-db
spec:
  appRef:
    name: orders
  namespaceName: db.yaml
  content: |
    pool:
      size: 10
---
apiVersion: k8s.apolloconfig.com/v1
kind: ApolloConfigMirror
metadata:
  name: orders
spec:
  apolloEnvRef:
    name: quickstart-demo
  namespaceNames: [application, db.yaml]
  accessKeySecretRef:
    name: orders-dev-client
