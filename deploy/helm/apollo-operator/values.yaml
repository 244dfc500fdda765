# Written by `make generate` from hack/xtask. Do not edit.

# Creates the apps of ApolloApps, publishes ApolloConfigs, and fills ApolloConfigMirrors.
configOperator:
  # The `affinity` of the controller's pods.
  affinity: {}
  # Whether to install this controller.
  enabled: true
  # Extra environment variables, in the form of a container's `env`.
  env: []
  # The controller's full image name. If it is set, it replaces `image.registry` and `image.tag`.
  image: ""
  # The `nodeSelector` of the controller's pods.
  nodeSelector: {}
  # Annotations for the controller's pods.
  podAnnotations: {}
  # Extra labels for the controller's pods.
  podLabels: {}
  # The `priorityClassName` of the controller's pods.
  priorityClassName: ""
  # How many pods the controller runs. One is the leader, and the others stand by.
  replicas: 1
  # The requests and limits of the controller's container.
  resources: {"limits":{"memory":"256Mi"},"requests":{"cpu":"10m","memory":"32Mi"}}
  # Settings for this controller alone. They take precedence over the top-level `settings`.
  # The keys are concurrency, imageMirror, leaseDurationSeconds, logFormat, logLevel, podUserIds, syncPeriodSeconds.
  settings: {}
  # The `tolerations` of the controller's pods.
  tolerations: []

# The CustomResourceDefinitions.
crds:
  # Whether to install the CRDs and the ClusterRoles for their users. Only one release in a cluster can install them.
  install: true

# Provides, upgrades and backs up Apollo's databases.
dbMigrator:
  # The `affinity` of the controller's pods.
  affinity: {}
  # Whether to install this controller.
  enabled: true
  # Extra environment variables, in the form of a container's `env`.
  env: []
  # The controller's full image name. If it is set, it replaces `image.registry` and `image.tag`.
  image: ""
  # The `nodeSelector` of the controller's pods.
  nodeSelector: {}
  # Annotations for the controller's pods.
  podAnnotations: {}
  # Extra labels for the controller's pods.
  podLabels: {}
  # The `priorityClassName` of the controller's pods.
  priorityClassName: ""
  # How many pods the controller runs. One is the leader, and the others stand by.
  replicas: 1
  # The requests and limits of the controller's container.
  resources: {"limits":{"memory":"256Mi"},"requests":{"cpu":"10m","memory":"32Mi"}}
  # Settings for this controller alone. They take precedence over the top-level `settings`.
  # The keys are clusterName, concurrency, imageMirror, leaseDurationSeconds, logFormat, logLevel, maxJobs, podUserIds.
  settings: {}
  # The `tolerations` of the controller's pods.
  tolerations: []

# Runs the config service and the admin service of each ApolloEnvironment.
envOperator:
  # The `affinity` of the controller's pods.
  affinity: {}
  # Whether to install this controller.
  enabled: true
  # Extra environment variables, in the form of a container's `env`.
  env: []
  # The controller's full image name. If it is set, it replaces `image.registry` and `image.tag`.
  image: ""
  # The `nodeSelector` of the controller's pods.
  nodeSelector: {}
  # Annotations for the controller's pods.
  podAnnotations: {}
  # Extra labels for the controller's pods.
  podLabels: {}
  # The `priorityClassName` of the controller's pods.
  priorityClassName: ""
  # How many pods the controller runs. One is the leader, and the others stand by.
  replicas: 1
  # The requests and limits of the controller's container.
  resources: {"limits":{"memory":"256Mi"},"requests":{"cpu":"10m","memory":"32Mi"}}
  # Settings for this controller alone. They take precedence over the top-level `settings`.
  # The keys are concurrency, imageMirror, leaseDurationSeconds, logFormat, logLevel, podUserIds.
  settings: {}
  # The `tolerations` of the controller's pods.
  tolerations: []

# Where the controllers' images come from.
image:
  # The pull policy of the controllers' images.
  pullPolicy: "IfNotPresent"
  # The Secrets with which to pull the controllers' images, each as `{name: NAME}`.
  pullSecrets: []
  # The registry that holds the controllers' images.
  registry: "localhost"
  # The tag of the controllers' images. If it is empty, the chart's version is used.
  tag: ""

# Monitoring of the controllers.
monitoring:
  # Whether to create a PrometheusRule with the alerts. It needs the Prometheus Operator.
  alerts: false
  # Whether to create a ConfigMap with the dashboards, for Grafana's sidecar to load.
  dashboard: false
  # Labels for the ServiceMonitor, the PrometheusRule and the dashboard's ConfigMap, by which Prometheus and Grafana select them.
  labels: {}
  # Whether to create a ServiceMonitor. It needs the Prometheus Operator.
  serviceMonitor: false

# Runs each ApolloPortal, and turns an all-in-one Apollo into an environment and a portal.
portalOperator:
  # The `affinity` of the controller's pods.
  affinity: {}
  # Whether to install this controller.
  enabled: true
  # Extra environment variables, in the form of a container's `env`.
  env: []
  # The controller's full image name. If it is set, it replaces `image.registry` and `image.tag`.
  image: ""
  # The `nodeSelector` of the controller's pods.
  nodeSelector: {}
  # Annotations for the controller's pods.
  podAnnotations: {}
  # Extra labels for the controller's pods.
  podLabels: {}
  # The `priorityClassName` of the controller's pods.
  priorityClassName: ""
  # How many pods the controller runs. One is the leader, and the others stand by.
  replicas: 1
  # The requests and limits of the controller's container.
  resources: {"limits":{"memory":"256Mi"},"requests":{"cpu":"10m","memory":"32Mi"}}
  # Settings for this controller alone. They take precedence over the top-level `settings`.
  # The keys are concurrency, imageMirror, leaseDurationSeconds, logFormat, logLevel, podUserIds.
  settings: {}
  # The `tolerations` of the controller's pods.
  tolerations: []

# Settings that apply to every controller.
# The keys are concurrency, imageMirror, leaseDurationSeconds, logFormat, logLevel, podUserIds.
settings: {}

# The namespaces that the controllers serve. Each gets Roles of its own. If the list is empty, they serve every namespace.
watchNamespaces: []
