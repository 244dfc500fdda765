apiVersion: k8s.apolloconfig.com/v1
kind: ApolloConfigMirror
metadata: {name: orders}
spec:
  apolloEnvRef: {name: dev}
  accessKeySecretRef: {name: orders-dev-client}
