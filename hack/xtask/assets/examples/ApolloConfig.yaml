apiVersion: k8s.apolloconfig.com/v1
kind: ApolloConfig
metadata: {name: orders}
spec:
  appRef: {name: orders}
  data: {timeout: "30"}
