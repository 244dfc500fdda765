apiVersion: k8s.apolloconfig.com/v1
kind: ApolloApp
metadata: {name: orders}
spec:
  apolloEnvRef: [{name: dev}]
