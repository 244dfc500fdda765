# Written by `make generate` from hack/xtask. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
    pod-security.kubernetes.io/enforce: restricted
  name: apollo-system
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
  name: apolloenvironments.k8s.apolloconfig.com
spec:
  group: k8s.apolloconfig.com
  names:
    categories:
    - apollo
    kind: ApolloEnvironment
    plural: apolloenvironments
    shortNames:
    - apolloenv
    singular: apolloenvironment
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.env
      name: Env
      type: string
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.advertisedUrl
      name: URL
      type: string
    - jsonPath: .status.adminAdvertisedUrl
      name: Admin URL
      priority: 1
      type: string
    - jsonPath: .status.database.schemaVersion
      name: Schema
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: "An ApolloEnvironment runs one environment of Apollo, such as DEV or PRO: a config service that clients read from and an admin service that portals write through, which share one MySQL database."
        properties:
          spec:
            description: |-
              The desired state of an ApolloEnvironment: its version of Apollo, its database, and the pods and addresses of its
              config service and admin service.
            properties:
              adminService:
                description: |-
                  Settings for the pods, the address and the token of the admin service, which is the server that portals call to
                  change configuration.
                nullable: true
                properties:
                  env:
                    description: Additional environment variables for Apollo's container, written as in a Kubernetes container.
                    items:
                      description: An environment variable of Apollo's container.
                      properties:
                        name:
                          description: The name of the environment variable.
                          maxLength: 253
                          pattern: ^[-._a-zA-Z][-._a-zA-Z0-9]*$
                          type: string
                        value:
                          description: |-
                            The value of the environment variable. Kubernetes expands `$(NAME)` in it, so write `$$` for a literal dollar
                            sign.
                          maxLength: 32768
                          nullable: true
                          type: string
                        valueFrom:
                          description: The source of the environment variable's value, such as a key of a Secret or a ConfigMap.
                          nullable: true
                          properties:
                            configMapKeyRef:
                              description: Selects a key of a ConfigMap.
                              properties:
                                key:
                                  description: The key to select.
                                  type: string
                                name:
                                  description: "Name of the referent. This field is effectively required, but due to backwards compatibility is allowed to be empty. Instances of this type with an empty value here are almost certainly wrong. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names"
                                  type: string
                                optional:
                                  description: Specify whether the ConfigMap or its key must be defined
                                  type: boolean
                              required:
                              - key
                              - name
                              type: object
                            fieldRef:
                              description: "Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`, spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs."
                              properties:
                                apiVersion:
                                  description: Version of the schema the FieldPath is written in terms of, defaults to "v1".
                                  type: string
                                fieldPath:
                                  description: Path of the field to select in the specified API version.
                                  type: string
                              required:
                              - fieldPath
                              type: object
                            resourceFieldRef:
                              description: "Selects a resource of the container: only resources limits and requests (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported."
                              properties:
                                containerName:
                                  description: "Container name: required for volumes, optional for env vars"
                                  type: string
                                divisor:
                                  description: Specifies the output format of the exposed resources, defaults to "1"
                                  nullable: true
                                  x-kubernetes-int-or-string: true
                                resource:
                                  description: "Required: resource to select"
                                  type: string
                              required:
                              - resource
                              type: object
                            secretKeyRef:
                              description: Selects a key of a secret in the pod's namespace
                              properties:
                                key:
                                  description: The key of the secret to select from.  Must be a valid secret key.
                                  type: string
                                name:
                                  description: "Name of the referent. This field is effectively required, but due to backwards compatibility is allowed to be empty. Instances of this type with an empty value here are almost certainly wrong. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names"
                                  type: string
                                optional:
                                  description: Specify whether the Secret or its key must be defined
                                  type: boolean
                              required:
                              - key
                              - name
                              type: object
                          type: object
                      required:
                      - name
                      type: object
                    maxItems: 256
                    nullable: true
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  gateway:
                    description: |-
                      A Gateway API HTTPRoute for the admin service, so that a portal outside the cluster can reach it. It is refused
                      for Apollo 2.1 to 2.3, which leave part of the admin service unprotected. Default: no HTTPRoute.
                    nullable: true
                    properties:
                      hostnames:
                        description: |-
                          The DNS names that the HTTPRoute serves. A name may start with the wildcard `*.`. The first that is not a
                          wildcard becomes the advertised address, unless there is an Ingress or `http.advertisedUrl`. Default: the host
                          names of the Gateways' listeners.
                        items:
                          maxLength: 253
                          pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        maxItems: 16
                        nullable: true
                        type: array
                      metadata:
                        description: Labels and annotations to add to the HTTPRoute.
                        nullable: true
                        properties:
                          annotations:
                            additionalProperties:
                              maxLength: 65536
                              type: string
                            description: Annotations to add to the object.
                            maxProperties: 128
                            nullable: true
                            type: object
                          labels:
                            additionalProperties:
                              maxLength: 63
                              type: string
                            description: Labels to add to the object. They cannot replace the labels that the operator sets.
                            maxProperties: 64
                            nullable: true
                            type: object
                        type: object
                      parentRefs:
                        description: The Gateways that the HTTPRoute attaches to. Each must allow routes from this resource's namespace.
                        items:
                          description: A Gateway that an HTTPRoute attaches to, and optionally which of its listeners.
                          properties:
                            name:
                              description: The name of the Gateway.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            namespace:
                              description: "The namespace of the Gateway. Default: this resource's namespace."
                              maxLength: 63
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            sectionName:
                              description: "The name of the one listener of the Gateway that the route attaches to. Default: every listener that allows it."
                              maxLength: 253
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 32
                        minItems: 1
                        type: array
                    required:
                    - parentRefs
                    type: object
                  http:
                    description: The admin service's Service, its context path, and the address that portals are told to call.
                    nullable: true
                    properties:
                      advertisedUrl:
                        description: |-
                          The URL at which callers are told to reach this service, including the context path. Default: the address of the
                          Ingress if there is one, else that of the HTTPRoute, else that of the Service's load balancer, else the
                          Service's DNS name inside the cluster.
                        maxLength: 1024
                        nullable: true
                        pattern: ^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~-]+)*/*$
                        type: string
                      contextPath:
                        description: |-
                          The URL path under which the server serves everything, such as `/apollo`. The probes, the routes and the
                          addresses in status follow it. Default: the root path.
                        maxLength: 256
                        nullable: true
                        pattern: ^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*/?$
                        type: string
                      service:
                        description: "Settings for the Kubernetes Service in front of the pods. Default: a ClusterIP Service on Apollo's own port."
                        nullable: true
                        properties:
                          metadata:
                            description: Labels and annotations to add to the Service.
                            nullable: true
                            properties:
                              annotations:
                                additionalProperties:
                                  maxLength: 65536
                                  type: string
                                description: Annotations to add to the object.
                                maxProperties: 128
                                nullable: true
                                type: object
                              labels:
                                additionalProperties:
                                  maxLength: 63
                                  type: string
                                description: Labels to add to the object. They cannot replace the labels that the operator sets.
                                maxProperties: 64
                                nullable: true
                                type: object
                            type: object
                          spec:
                            description: The fields of the Service's spec that you may set. Each has the same meaning as in a Kubernetes Service.
                            nullable: true
                            properties:
                              allocateLoadBalancerNodePorts:
                                description: "Whether a Service of type LoadBalancer also gets node ports. Default: true."
                                nullable: true
                                type: boolean
                              externalTrafficPolicy:
                                description: |-
                                  Where the Service routes traffic from outside the cluster: Cluster for any pod, or Local for pods on the node
                                  that received it. Default: Cluster.
                                enum:
                                - Cluster
                                - Local
                                nullable: true
                                type: string
                              internalTrafficPolicy:
                                description: |-
                                  Where the Service routes traffic from inside the cluster: Cluster for any pod, or Local for pods on the caller's
                                  node. Default: Cluster.
                                enum:
                                - Cluster
                                - Local
                                nullable: true
                                type: string
                              ipFamilies:
                                description: |-
                                  The IP families of the Service, with the primary one first: IPv4, IPv6 or both. Default: Kubernetes chooses
                                  them.
                                items:
                                  enum:
                                  - IPv4
                                  - IPv6
                                  type: string
                                maxItems: 2
                                nullable: true
                                type: array
                              ipFamilyPolicy:
                                description: |-
                                  Whether the Service has one IP family or both: SingleStack, PreferDualStack or RequireDualStack. Default:
                                  SingleStack, or RequireDualStack if `ipFamilies` lists both.
                                enum:
                                - SingleStack
                                - PreferDualStack
                                - RequireDualStack
                                nullable: true
                                type: string
                              loadBalancerClass:
                                description: |-
                                  The load balancer implementation that a Service of type LoadBalancer uses. Default: the cluster's default
                                  implementation.
                                maxLength: 317
                                nullable: true
                                type: string
                              loadBalancerIP:
                                description: "The IP address to request for a Service of type LoadBalancer. Default: the load balancer chooses one."
                                maxLength: 45
                                nullable: true
                                type: string
                              loadBalancerSourceRanges:
                                description: "The CIDR ranges from which the Service's load balancer accepts connections. Default: all addresses."
                                items:
                                  maxLength: 49
                                  type: string
                                maxItems: 256
                                nullable: true
                                type: array
                              ports:
                                description: |-
                                  The ports of the Service. The first port is used in addresses and by routes. Default: one port named
                                  `http`, which is 8080 for the config service, 8090 for the admin service and 8070 for the portal.
                                items:
                                  description: One port of the Kubernetes Service of an Apollo service.
                                  properties:
                                    appProtocol:
                                      description: The application protocol of this Service port, as a hint to proxies and service meshes.
                                      maxLength: 317
                                      nullable: true
                                      type: string
                                    name:
                                      description: "The name of this Service port. Default: `http` for the first port, and `port-<number>` for the others."
                                      maxLength: 63
                                      nullable: true
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                      type: string
                                    nodePort:
                                      description: "The port that a NodePort or LoadBalancer Service opens on each node. Default: Kubernetes chooses one."
                                      format: int32
                                      maximum: 65535
                                      minimum: 1
                                      nullable: true
                                      type: integer
                                    port:
                                      description: The port number that the Service listens on.
                                      format: int32
                                      maximum: 65535
                                      minimum: 1
                                      type: integer
                                    protocol:
                                      description: "The IP protocol of this Service port: TCP, UDP or SCTP. Default: TCP."
                                      enum:
                                      - TCP
                                      - UDP
                                      - SCTP
                                      nullable: true
                                      type: string
                                    targetPort:
                                      description: |-
                                        The number or name of the pod's port that this Service port forwards to. Set it to route through a sidecar.
                                        Default: the port of Apollo's container.
                                      nullable: true
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                maxItems: 16
                                minItems: 1
                                nullable: true
                                type: array
                              sessionAffinity:
                                description: "Whether the Service sends each client to the same pod: None or ClientIP. Default: None."
                                enum:
                                - None
                                - ClientIP
                                nullable: true
                                type: string
                              sessionAffinityConfig:
                                description: How long the Service keeps sending a client to the same pod when `sessionAffinity` is ClientIP.
                                nullable: true
                                properties:
                                  clientIP:
                                    description: clientIP contains the configurations of Client IP based session affinity.
                                    properties:
                                      timeoutSeconds:
                                        description: timeoutSeconds specifies the seconds of ClientIP type session sticky time. The value must be >0 && <=86400(for 1 day) if ServiceAffinity == "ClientIP". Default value is 10800(for 3 hours).
                                        format: int32
                                        type: integer
                                    type: object
                                type: object
                              trafficDistribution:
                                description: "The Service's preference for routing traffic to nearby pods, such as PreferClose. Default: no preference."
                                maxLength: 63
                                nullable: true
                                type: string
                              type:
                                description: |-
                                  The type of the Service: ClusterIP, NodePort or LoadBalancer. With NodePort, also set `advertisedUrl`, because
                                  the operator cannot know a node's address. Default: ClusterIP.
                                enum:
                                - ClusterIP
                                - NodePort
                                - LoadBalancer
                                nullable: true
                                type: string
                            type: object
                        type: object
                    type: object
                  image:
                    description: |-
                      The container image of this Apollo service. An image without a tag or digest is tagged with the version of
                      Apollo, and so follows upgrades. An image with a tag or digest must be changed together with `spec.version`.
                      Default: the official image, `apolloconfig/apollo-<service>`.
                    maxLength: 1024
                    nullable: true
                    pattern: ^[A-Za-z0-9\[][A-Za-z0-9._:/@+\[\]-]*$
                    type: string
                  imagePullPolicy:
                    description: "When the kubelet pulls the image of Apollo's container: Always, IfNotPresent or Never. Default: IfNotPresent."
                    enum:
                    - Always
                    - IfNotPresent
                    - Never
                    nullable: true
                    type: string
                  imagePullSecrets:
                    description: The Secrets that hold registry credentials for pulling the images of this service's pods.
                    items:
                      description: A reference to an object in the same namespace as the resource.
                      properties:
                        name:
                          description: The name of the referenced object, which must be in the same namespace as this resource.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 32
                    nullable: true
                    type: array
                  ingress:
                    description: |-
                      An Ingress for the admin service, so that a portal outside the cluster can reach it. It is refused for Apollo
                      2.1 to 2.3, which leave part of the admin service unprotected. Default: no Ingress.
                    nullable: true
                    properties:
                      enabled:
                        description: |-
                          Whether the operator creates the Ingress. Setting it to false deletes the Ingress and keeps these settings in
                          the spec. Default: true.
                        nullable: true
                        type: boolean
                      hosts:
                        description: |-
                          The hosts that the Ingress serves. An enabled Ingress needs at least one. Unless `http.advertisedUrl` is set,
                          the first host that is not a wildcard and that serves the whole context path becomes the advertised address.
                        items:
                          description: One host that an Ingress serves.
                          properties:
                            host:
                              description: The DNS name that the Ingress serves, such as `apollo.example.com`. It may start with the wildcard `*.`.
                              maxLength: 253
                              pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            path:
                              description: |-
                                The path prefixes that the Ingress routes to the Service for this host. Paths are never rewritten. Default: the
                                context path.
                              items:
                                maxLength: 512
                                minLength: 1
                                pattern: ^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*/?$
                                type: string
                              maxItems: 64
                              nullable: true
                              type: array
                          required:
                          - host
                          type: object
                        maxItems: 64
                        nullable: true
                        type: array
                      ingressClassName:
                        description: "The name of the IngressClass of the Ingress. Default: the cluster's default IngressClass."
                        maxLength: 253
                        nullable: true
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                      metadata:
                        description: Labels and annotations to add to the Ingress.
                        nullable: true
                        properties:
                          annotations:
                            additionalProperties:
                              maxLength: 65536
                              type: string
                            description: Annotations to add to the object.
                            maxProperties: 128
                            nullable: true
                            type: object
                          labels:
                            additionalProperties:
                              maxLength: 63
                              type: string
                            description: Labels to add to the object. They cannot replace the labels that the operator sets.
                            maxProperties: 64
                            nullable: true
                            type: object
                        type: object
                      tls:
                        description: The TLS certificates of the Ingress. A host that one of these entries covers is advertised with `https`.
                        items:
                          description: One TLS certificate of an Ingress.
                          properties:
                            hosts:
                              description: "The host names that this certificate covers. Default: all the hosts of the Ingress."
                              items:
                                maxLength: 253
                                pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              maxItems: 64
                              nullable: true
                              type: array
                            secretName:
                              description: |-
                                The name of the Secret that holds the TLS certificate and its key. Default: the ingress controller's own
                                certificate.
                              maxLength: 253
                              nullable: true
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          type: object
                        maxItems: 64
                        nullable: true
                        type: array
                    type: object
                    x-kubernetes-validations:
                    - message: "an enabled ingress needs at least one entry in hosts; add a host, or set enabled: false"
                      rule: (has(self.enabled) && !self.enabled) || (has(self.hosts) && size(self.hosts) > 0)
                  jvmOptions:
                    description: |-
                      Additional options for Apollo's JVM, separated by spaces. Quoting is not supported. An `-Xmx` option replaces
                      the heap size that the operator computes.
                    maxLength: 8192
                    nullable: true
                    type: string
                  nodeSelector:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    description: The labels that a node must have for this service's pods to be scheduled on it.
                    maxProperties: 64
                    nullable: true
                    type: object
                  podTemplate:
                    description: |-
                      A partial pod template that is merged over the generated one, as a strategic merge patch. Use it for anything
                      that has no field of its own, such as affinity, sidecars, volumes, probes and labels. Apollo's container is
                      named `apollo`.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  properties:
                    additionalProperties:
                      maxLength: 32768
                      type: string
                    description: |-
                      Apollo and Spring settings, by their documented property names. They take precedence over environment variables
                      and over the database's `ServerConfig` table. Values must be strings, as in a ConfigMap. Settings that the
                      operator manages itself are refused.
                    maxProperties: 256
                    nullable: true
                    type: object
                  resources:
                    description: |-
                      The resource requests and limits of Apollo's container. Setting this field replaces all the defaults. The JVM's
                      heap is sized from the memory limit, or from the memory request if there is no limit. Default: a request of 100m
                      CPU, and 1Gi of memory as both request and limit.
                    nullable: true
                    properties:
                      limits:
                        additionalProperties:
                          maxLength: 32
                          pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: "The most of each resource that the container may use, such as `memory: 1Gi`."
                        maxProperties: 16
                        nullable: true
                        type: object
                      requests:
                        additionalProperties:
                          maxLength: 32
                          pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: "The resources that are reserved for the container, such as `cpu: 500m` and `memory: 1Gi`."
                        maxProperties: 16
                        nullable: true
                        type: object
                    type: object
                  strategy:
                    description: |-
                      How this service's Deployment replaces its pods, written as in a Deployment. Default: a rolling update that adds
                      one pod at a time and leaves none unavailable.
                    nullable: true
                    properties:
                      rollingUpdate:
                        description: |-
                          How many pods a rolling update may add, and how many may be unavailable during it. Default: `maxSurge: 1` and
                          `maxUnavailable: 0`.
                        nullable: true
                        properties:
                          maxSurge:
                            description: |-
                              How many pods a rolling update may run above the desired count, as a number or as a percentage such as `25%`,
                              which is rounded up. It cannot be 0 if `maxUnavailable` is 0. Default: 1.
                            nullable: true
                            x-kubernetes-int-or-string: true
                          maxUnavailable:
                            description: |-
                              How many pods may be unavailable during a rolling update, as a number or as a percentage such as `25%`, which is
                              rounded down. It cannot be 0 if `maxSurge` is 0. Default: 0.
                            nullable: true
                            x-kubernetes-int-or-string: true
                        type: object
                      type:
                        description: "The type of the Deployment's strategy: RollingUpdate or Recreate. Default: RollingUpdate."
                        enum:
                        - RollingUpdate
                        - Recreate
                        nullable: true
                        type: string
                    type: object
                  timeZone:
                    description: |-
                      The time zone of Apollo's JVM, such as `UTC` or `Europe/Berlin`. Default: the time zone of the image, which is
                      Asia/Shanghai in the official images.
                    maxLength: 64
                    nullable: true
                    pattern: ^[A-Za-z][A-Za-z0-9_+:/-]*$
                    type: string
                  tokenSecretRef:
                    description: |-
                      The Secret that holds the token that portals must send to the admin service. The default key is `TOKEN`. If the
                      value is a comma-separated list, all its tokens are accepted and portals send the first. Default: the operator
                      generates a token.
                    nullable: true
                    properties:
                      key:
                        description: The key in the Secret that holds the value. The description of the parent field gives the default key.
                        maxLength: 253
                        nullable: true
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      name:
                        description: The name of the Secret, which must be in the same namespace as this resource.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    required:
                    - name
                    type: object
                  tolerations:
                    description: The node taints that this service's pods tolerate.
                    items:
                      description: The pod this Toleration is attached to tolerates any taint that matches the triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: Effect indicates the taint effect to match. Empty means match all taint effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: Key is the taint key that the toleration applies to. Empty means match all taint keys. If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                          type: string
                        operator:
                          description: Operator represents a key's relationship to the value. Valid operators are Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so that a pod can tolerate all taints of a particular category.
                          type: string
                        tolerationSeconds:
                          description: TolerationSeconds represents the period of time the toleration (which must be of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default, it is not set, which means tolerate the taint forever (do not evict). Zero and negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: Value is the taint value the toleration matches to. If the operator is Exists, the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    maxItems: 64
                    nullable: true
                    type: array
                type: object
              adminServiceCount:
                description: |-
                  The number of admin service pods to run. If it is unset, the Deployment starts with 1 pod and the operator
                  leaves the number alone, so that an autoscaler can manage it.
                format: int32
                maximum: 1000
                minimum: 0
                nullable: true
                type: integer
              apolloPortalRef:
                description: |-
                  The ApolloPortals that manage this environment. For a portal in the same namespace, it is enough that either
                  resource names the other. A portal in another namespace must be listed here, and must also name this environment
                  in its `apolloEnvRef`.
                items:
                  description: A reference to an ApolloPortal.
                  properties:
                    name:
                      description: The `metadata.name` of the ApolloPortal.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    namespace:
                      description: "The namespace of the ApolloPortal. Default: the namespace of this environment."
                      maxLength: 63
                      nullable: true
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 64
                nullable: true
                type: array
              configService:
                description: |-
                  Settings for the pods of the config service, which is the server that clients read configuration from. Its
                  Service and routes are set in `spec.http`, `spec.ingress` and `spec.gateway`.
                nullable: true
                properties:
                  env:
                    description: Additional environment variables for Apollo's container, written as in a Kubernetes container.
                    items:
                      description: An environment variable of Apollo's container.
                      properties:
                        name:
                          description: The name of the environment variable.
                          maxLength: 253
                          pattern: ^[-._a-zA-Z][-._a-zA-Z0-9]*$
                          type: string
                        value:
                          description: |-
                            The value of the environment variable. Kubernetes expands `$(NAME)` in it, so write `$$` for a literal dollar
                            sign.
                          maxLength: 32768
                          nullable: true
                          type: string
                        valueFrom:
                          description: The source of the environment variable's value, such as a key of a Secret or a ConfigMap.
                          nullable: true
                          properties:
                            configMapKeyRef:
                              description: Selects a key of a ConfigMap.
                              properties:
                                key:
                                  description: The key to select.
                                  type: string
                                name:
                                  description: "Name of the referent. This field is effectively required, but due to backwards compatibility is allowed to be empty. Instances of this type with an empty value here are almost certainly wrong. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names"
                                  type: string
                                optional:
                                  description: Specify whether the ConfigMap or its key must be defined
                                  type: boolean
                              required:
                              - key
                              - name
                              type: object
                            fieldRef:
                              description: "Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`, spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs."
                              properties:
                                apiVersion:
                                  description: Version of the schema the FieldPath is written in terms of, defaults to "v1".
                                  type: string
                                fieldPath:
                                  description: Path of the field to select in the specified API version.
                                  type: string
                              required:
                              - fieldPath
                              type: object
                            resourceFieldRef:
                              description: "Selects a resource of the container: only resources limits and requests (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported."
                              properties:
                                containerName:
                                  description: "Container name: required for volumes, optional for env vars"
                                  type: string
                                divisor:
                                  description: Specifies the output format of the exposed resources, defaults to "1"
                                  nullable: true
                                  x-kubernetes-int-or-string: true
                                resource:
                                  description: "Required: resource to select"
                                  type: string
                              required:
                              - resource
                              type: object
                            secretKeyRef:
                              description: Selects a key of a secret in the pod's namespace
                              properties:
                                key:
                                  description: The key of the secret to select from.  Must be a valid secret key.
                                  type: string
                                name:
                                  description: "Name of the referent. This field is effectively required, but due to backwards compatibility is allowed to be empty. Instances of this type with an empty value here are almost certainly wrong. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names"
                                  type: string
                                optional:
                                  description: Specify whether the Secret or its key must be defined
                                  type: boolean
                              required:
                              - key
                              - name
                              type: object
                          type: object
                      required:
                      - name
                      type: object
                    maxItems: 256
                    nullable: true
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  image:
                    description: |-
                      The container image of this Apollo service. An image without a tag or digest is tagged with the version of
                      Apollo, and so follows upgrades. An image with a tag or digest must be changed together with `spec.version`.
                      Default: the official image, `apolloconfig/apollo-<service>`.
                    maxLength: 1024
                    nullable: true
                    pattern: ^[A-Za-z0-9\[][A-Za-z0-9._:/@+\[\]-]*$
                    type: string
                  imagePullPolicy:
                    description: "When the kubelet pulls the image of Apollo's container: Always, IfNotPresent or Never. Default: IfNotPresent."
                    enum:
                    - Always
                    - IfNotPresent
                    - Never
                    nullable: true
                    type: string
                  imagePullSecrets:
                    description: The Secrets that hold registry credentials for pulling the images of this service's pods.
                    items:
                      description: A reference to an object in the same namespace as the resource.
                      properties:
                        name:
                          description: The name of the referenced object, which must be in the same namespace as this resource.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 32
                    nullable: true
                    type: array
                  jvmOptions:
                    description: |-
                      Additional options for Apollo's JVM, separated by spaces. Quoting is not supported. An `-Xmx` option replaces
                      the heap size that the operator computes.
                    maxLength: 8192
                    nullable: true
                    type: string
                  nodeSelector:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    description: The labels that a node must have for this service's pods to be scheduled on it.
                    maxProperties: 64
                    nullable: true
                    type: object
                  podTemplate:
                    description: |-
                      A partial pod template that is merged over the generated one, as a strategic merge patch. Use it for anything
                      that has no field of its own, such as affinity, sidecars, volumes, probes and labels. Apollo's container is
                      named `apollo`.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  properties:
                    additionalProperties:
                      maxLength: 32768
                      type: string
                    description: |-
                      Apollo and Spring settings, by their documented property names. They take precedence over environment variables
                      and over the database's `ServerConfig` table. Values must be strings, as in a ConfigMap. Settings that the
                      operator manages itself are refused.
                    maxProperties: 256
                    nullable: true
                    type: object
                  resources:
                    description: |-
                      The resource requests and limits of Apollo's container. Setting this field replaces all the defaults. The JVM's
                      heap is sized from the memory limit, or from the memory request if there is no limit. Default: a request of 100m
                      CPU, and 1Gi of memory as both request and limit.
                    nullable: true
                    properties:
                      limits:
                        additionalProperties:
                          maxLength: 32
                          pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: "The most of each resource that the container may use, such as `memory: 1Gi`."
                        maxProperties: 16
                        nullable: true
                        type: object
                      requests:
                        additionalProperties:
                          maxLength: 32
                          pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: "The resources that are reserved for the container, such as `cpu: 500m` and `memory: 1Gi`."
                        maxProperties: 16
                        nullable: true
                        type: object
                    type: object
                  strategy:
                    description: |-
                      How this service's Deployment replaces its pods, written as in a Deployment. Default: a rolling update that adds
                      one pod at a time and leaves none unavailable.
                    nullable: true
                    properties:
                      rollingUpdate:
                        description: |-
                          How many pods a rolling update may add, and how many may be unavailable during it. Default: `maxSurge: 1` and
                          `maxUnavailable: 0`.
                        nullable: true
                        properties:
                          maxSurge:
                            description: |-
                              How many pods a rolling update may run above the desired count, as a number or as a percentage such as `25%`,
                              which is rounded up. It cannot be 0 if `maxUnavailable` is 0. Default: 1.
                            nullable: true
                            x-kubernetes-int-or-string: true
                          maxUnavailable:
                            description: |-
                              How many pods may be unavailable during a rolling update, as a number or as a percentage such as `25%`, which is
                              rounded down. It cannot be 0 if `maxSurge` is 0. Default: 0.
                            nullable: true
                            x-kubernetes-int-or-string: true
                        type: object
                      type:
                        description: "The type of the Deployment's strategy: RollingUpdate or Recreate. Default: RollingUpdate."
                        enum:
                        - RollingUpdate
                        - Recreate
                        nullable: true
                        type: string
                    type: object
                  timeZone:
                    description: |-
                      The time zone of Apollo's JVM, such as `UTC` or `Europe/Berlin`. Default: the time zone of the image, which is
                      Asia/Shanghai in the official images.
                    maxLength: 64
                    nullable: true
                    pattern: ^[A-Za-z][A-Za-z0-9_+:/-]*$
                    type: string
                  tolerations:
                    description: The node taints that this service's pods tolerate.
                    items:
                      description: The pod this Toleration is attached to tolerates any taint that matches the triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: Effect indicates the taint effect to match. Empty means match all taint effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: Key is the taint key that the toleration applies to. Empty means match all taint keys. If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                          type: string
                        operator:
                          description: Operator represents a key's relationship to the value. Valid operators are Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so that a pod can tolerate all taints of a particular category.
                          type: string
                        tolerationSeconds:
                          description: TolerationSeconds represents the period of time the toleration (which must be of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default, it is not set, which means tolerate the taint forever (do not evict). Zero and negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: Value is the taint value the toleration matches to. If the operator is Exists, the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    maxItems: 64
                    nullable: true
                    type: array
                type: object
              configServiceCount:
                description: |-
                  The number of config service pods to run. If it is unset, the Deployment starts with 1 pod and the operator
                  leaves the number alone, so that an autoscaler can manage it.
                format: int32
                maximum: 1000
                minimum: 0
                nullable: true
                type: integer
              content:
                description: |-
                  Who may manage or mirror this environment's apps with ApolloApps, ApolloConfigs and ApolloConfigMirrors. Default:
                  only the resources in the environment's own namespace.
                nullable: true
                properties:
                  allow:
                    description: |-
                      The grants to resources in other Kubernetes namespaces. Resources in the environment's own namespace need none.
                      Removing a grant stops their writes and their mirrors, and deletes nothing.
                    items:
                      description: Lets the resources of some Kubernetes namespaces manage or mirror some apps.
                      properties:
                        access:
                          description: Write allows ApolloApps, ApolloConfigs and ApolloConfigMirrors. Read allows only ApolloConfigMirrors.
                          enum:
                          - Read
                          - Write
                          type: string
                        appIds:
                          description: |-
                            The ids of the apps that the access is for, compared with case. A `*` stands for any run of characters, as in
                            `orders*`.
                          items:
                            maxLength: 64
                            pattern: ^[A-Za-z0-9*_.-]+$
                            type: string
                          maxItems: 256
                          minItems: 1
                          type: array
                        namespaces:
                          description: The Kubernetes namespaces that get the access. A `*` stands for any run of characters, as in `team-a-*`.
                          items:
                            maxLength: 63
                            pattern: ^[a-z0-9*-]+$
                            type: string
                          maxItems: 256
                          minItems: 1
                          type: array
                      required:
                      - access
                      - appIds
                      - namespaces
                      type: object
                    maxItems: 1024
                    nullable: true
                    type: array
                  maxValueLength:
                    description: |-
                      The longest value that an ApolloConfig may publish, in UTF-16 units. Set it if you have changed Apollo's own
                      setting `item.value.length.limit`. Default: 20000, as in Apollo.
                    format: int32
                    maximum: 1048576
                    minimum: 1
                    nullable: true
                    type: integer
                type: object
              env:
                default: DEV
                description: |-
                  The name by which Apollo knows this environment: LOCAL, DEV, BETA, FAT, UAT, LPT, PRO, TOOLS or a name of your
                  own, in upper or lower case. As in Apollo, PROD means PRO and FWS means FAT. The name cannot change after the
                  resource is created. Default: DEV.
                maxLength: 64
                pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
                type: string
                x-kubernetes-validations:
                - message: spec.env cannot change after creation; create another resource to run another environment
                  rule: self.upperAscii() == oldSelf.upperAscii() || (self.upperAscii() in ['PRO', 'PROD'] && oldSelf.upperAscii() in ['PRO', 'PROD']) || (self.upperAscii() in ['FAT', 'FWS'] && oldSelf.upperAscii() in ['FAT', 'FWS'])
              gateway:
                description: |-
                  A Gateway API HTTPRoute for an environment's config service, or for a portal. It may be set beside `ingress`
                  during a move. Default: no HTTPRoute.
                nullable: true
                properties:
                  hostnames:
                    description: |-
                      The DNS names that the HTTPRoute serves. A name may start with the wildcard `*.`. The first that is not a
                      wildcard becomes the advertised address, unless there is an Ingress or `http.advertisedUrl`. Default: the host
                      names of the Gateways' listeners.
                    items:
                      maxLength: 253
                      pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    maxItems: 16
                    nullable: true
                    type: array
                  metadata:
                    description: Labels and annotations to add to the HTTPRoute.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 65536
                          type: string
                        description: Annotations to add to the object.
                        maxProperties: 128
                        nullable: true
                        type: object
                      labels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                        description: Labels to add to the object. They cannot replace the labels that the operator sets.
                        maxProperties: 64
                        nullable: true
                        type: object
                    type: object
                  parentRefs:
                    description: The Gateways that the HTTPRoute attaches to. Each must allow routes from this resource's namespace.
                    items:
                      description: A Gateway that an HTTPRoute attaches to, and optionally which of its listeners.
                      properties:
                        name:
                          description: The name of the Gateway.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        namespace:
                          description: "The namespace of the Gateway. Default: this resource's namespace."
                          maxLength: 63
                          nullable: true
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        sectionName:
                          description: "The name of the one listener of the Gateway that the route attaches to. Default: every listener that allows it."
                          maxLength: 253
                          nullable: true
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 32
                    minItems: 1
                    type: array
                required:
                - parentRefs
                type: object
              http:
                description: The Service, the context path and the advertised address of an environment's config service, or of a portal.
                nullable: true
                properties:
                  advertisedUrl:
                    description: |-
                      The URL at which callers are told to reach this service, including the context path. Default: the address of the
                      Ingress if there is one, else that of the HTTPRoute, else that of the Service's load balancer, else the
                      Service's DNS name inside the cluster.
                    maxLength: 1024
                    nullable: true
                    pattern: ^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~-]+)*/*$
                    type: string
                  contextPath:
                    description: |-
                      The URL path under which the server serves everything, such as `/apollo`. The probes, the routes and the
                      addresses in status follow it. Default: the root path.
                    maxLength: 256
                    nullable: true
                    pattern: ^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*/?$
                    type: string
                  service:
                    description: "Settings for the Kubernetes Service in front of the pods. Default: a ClusterIP Service on Apollo's own port."
                    nullable: true
                    properties:
                      metadata:
                        description: Labels and annotations to add to the Service.
                        nullable: true
                        properties:
                          annotations:
                            additionalProperties:
                              maxLength: 65536
                              type: string
                            description: Annotations to add to the object.
                            maxProperties: 128
                            nullable: true
                            type: object
                          labels:
                            additionalProperties:
                              maxLength: 63
                              type: string
                            description: Labels to add to the object. They cannot replace the labels that the operator sets.
                            maxProperties: 64
                            nullable: true
                            type: object
                        type: object
                      spec:
                        description: The fields of the Service's spec that you may set. Each has the same meaning as in a Kubernetes Service.
                        nullable: true
                        properties:
                          allocateLoadBalancerNodePorts:
                            description: "Whether a Service of type LoadBalancer also gets node ports. Default: true."
                            nullable: true
                            type: boolean
                          externalTrafficPolicy:
                            description: |-
                              Where the Service routes traffic from outside the cluster: Cluster for any pod, or Local for pods on the node
                              that received it. Default: Cluster.
                            enum:
                            - Cluster
                            - Local
                            nullable: true
                            type: string
                          internalTrafficPolicy:
                            description: |-
                              Where the Service routes traffic from inside the cluster: Cluster for any pod, or Local for pods on the caller's
                              node. Default: Cluster.
                            enum:
                            - Cluster
                            - Local
                            nullable: true
                            type: string
                          ipFamilies:
                            description: |-
                              The IP families of the Service, with the primary one first: IPv4, IPv6 or both. Default: Kubernetes chooses
                              them.
                            items:
                              enum:
                              - IPv4
                              - IPv6
                              type: string
                            maxItems: 2
                            nullable: true
                            type: array
                          ipFamilyPolicy:
                            description: |-
                              Whether the Service has one IP family or both: SingleStack, PreferDualStack or RequireDualStack. Default:
                              SingleStack, or RequireDualStack if `ipFamilies` lists both.
                            enum:
                            - SingleStack
                            - PreferDualStack
                            - RequireDualStack
                            nullable: true
                            type: string
                          loadBalancerClass:
                            description: |-
                              The load balancer implementation that a Service of type LoadBalancer uses. Default: the cluster's default
                              implementation.
                            maxLength: 317
                            nullable: true
                            type: string
                          loadBalancerIP:
                            description: "The IP address to request for a Service of type LoadBalancer. Default: the load balancer chooses one."
                            maxLength: 45
                            nullable: true
                            type: string
                          loadBalancerSourceRanges:
                            description: "The CIDR ranges from which the Service's load balancer accepts connections. Default: all addresses."
                            items:
                              maxLength: 49
                              type: string
                            maxItems: 256
                            nullable: true
                            type: array
                          ports:
                            description: |-
                              The ports of the Service. The first port is used in addresses and by routes. Default: one port named
                              `http`, which is 8080 for the config service, 8090 for the admin service and 8070 for the portal.
                            items:
                              description: One port of the Kubernetes Service of an Apollo service.
                              properties:
                                appProtocol:
                                  description: The application protocol of this Service port, as a hint to proxies and service meshes.
                                  maxLength: 317
                                  nullable: true
                                  type: string
                                name:
                                  description: "The name of this Service port. Default: `http` for the first port, and `port-<number>` for the others."
                                  maxLength: 63
                                  nullable: true
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  type: string
                                nodePort:
                                  description: "The port that a NodePort or LoadBalancer Service opens on each node. Default: Kubernetes chooses one."
                                  format: int32
                                  maximum: 65535
                                  minimum: 1
                                  nullable: true
                                  type: integer
                                port:
                                  description: The port number that the Service listens on.
                                  format: int32
                                  maximum: 65535
                                  minimum: 1
                                  type: integer
                                protocol:
                                  description: "The IP protocol of this Service port: TCP, UDP or SCTP. Default: TCP."
                                  enum:
                                  - TCP
                                  - UDP
                                  - SCTP
                                  nullable: true
                                  type: string
                                targetPort:
                                  description: |-
                                    The number or name of the pod's port that this Service port forwards to. Set it to route through a sidecar.
                                    Default: the port of Apollo's container.
                                  nullable: true
                                  x-kubernetes-int-or-string: true
                              required:
                              - port
                              type: object
                            maxItems: 16
                            minItems: 1
                            nullable: true
                            type: array
                          sessionAffinity:
                            description: "Whether the Service sends each client to the same pod: None or ClientIP. Default: None."
                            enum:
                            - None
                            - ClientIP
                            nullable: true
                            type: string
                          sessionAffinityConfig:
                            description: How long the Service keeps sending a client to the same pod when `sessionAffinity` is ClientIP.
                            nullable: true
                            properties:
                              clientIP:
                                description: clientIP contains the configurations of Client IP based session affinity.
                                properties:
                                  timeoutSeconds:
                                    description: timeoutSeconds specifies the seconds of ClientIP type session sticky time. The value must be >0 && <=86400(for 1 day) if ServiceAffinity == "ClientIP". Default value is 10800(for 3 hours).
                                    format: int32
                                    type: integer
                                type: object
                            type: object
                          trafficDistribution:
                            description: "The Service's preference for routing traffic to nearby pods, such as PreferClose. Default: no preference."
                            maxLength: 63
                            nullable: true
                            type: string
                          type:
                            description: |-
                              The type of the Service: ClusterIP, NodePort or LoadBalancer. With NodePort, also set `advertisedUrl`, because
                              the operator cannot know a node's address. Default: ClusterIP.
                            enum:
                            - ClusterIP
                            - NodePort
                            - LoadBalancer
                            nullable: true
                            type: string
                        type: object
                    type: object
                type: object
              ingress:
                description: "An Ingress for an environment's config service, or for a portal. Default: no Ingress."
                nullable: true
                properties:
                  enabled:
                    description: |-
                      Whether the operator creates the Ingress. Setting it to false deletes the Ingress and keeps these settings in
                      the spec. Default: true.
                    nullable: true
                    type: boolean
                  hosts:
                    description: |-
                      The hosts that the Ingress serves. An enabled Ingress needs at least one. Unless `http.advertisedUrl` is set,
                      the first host that is not a wildcard and that serves the whole context path becomes the advertised address.
                    items:
                      description: One host that an Ingress serves.
                      properties:
                        host:
                          description: The DNS name that the Ingress serves, such as `apollo.example.com`. It may start with the wildcard `*.`.
                          maxLength: 253
                          pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        path:
                          description: |-
                            The path prefixes that the Ingress routes to the Service for this host. Paths are never rewritten. Default: the
                            context path.
                          items:
                            maxLength: 512
                            minLength: 1
                            pattern: ^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*/?$
                            type: string
                          maxItems: 64
                          nullable: true
                          type: array
                      required:
                      - host
                      type: object
                    maxItems: 64
                    nullable: true
                    type: array
                  ingressClassName:
                    description: "The name of the IngressClass of the Ingress. Default: the cluster's default IngressClass."
                    maxLength: 253
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  metadata:
                    description: Labels and annotations to add to the Ingress.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 65536
                          type: string
                        description: Annotations to add to the object.
                        maxProperties: 128
                        nullable: true
                        type: object
                      labels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                        description: Labels to add to the object. They cannot replace the labels that the operator sets.
                        maxProperties: 64
                        nullable: true
                        type: object
                    type: object
                  tls:
                    description: The TLS certificates of the Ingress. A host that one of these entries covers is advertised with `https`.
                    items:
                      description: One TLS certificate of an Ingress.
                      properties:
                        hosts:
                          description: "The host names that this certificate covers. Default: all the hosts of the Ingress."
                          items:
                            maxLength: 253
                            pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          maxItems: 64
                          nullable: true
                          type: array
                        secretName:
                          description: |-
                            The name of the Secret that holds the TLS certificate and its key. Default: the ingress controller's own
                            certificate.
                          maxLength: 253
                          nullable: true
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      type: object
                    maxItems: 64
                    nullable: true
                    type: array
                type: object
                x-kubernetes-validations:
                - message: "an enabled ingress needs at least one entry in hosts; add a host, or set enabled: false"
                  rule: (has(self.enabled) && !self.enabled) || (has(self.hosts) && size(self.hosts) > 0)
              monitoring:
                description: |-
                  Creates a PodMonitor for each Apollo service, so that a Prometheus run by the Prometheus Operator scrapes its
                  pods. Default: no PodMonitors.
                nullable: true
                properties:
                  enabled:
                    description: "Whether the operator creates a PodMonitor for each Apollo service. Default: true, once `monitoring` is set."
                    nullable: true
                    type: boolean
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    description: Labels to add to the PodMonitors, so that your Prometheus selects them.
                    maxProperties: 64
                    nullable: true
                    type: object
                type: object
              mysql:
                description: |-
                  The MySQL database of this resource: how to connect to it, who changes its schema, and how it is backed up and
                  restored.
                nullable: true
                properties:
                  backup:
                    description: "Where backups of the database are stored, and when they are taken. Default: no backups are taken automatically."
                    nullable: true
                    properties:
                      image:
                        description: |-
                          The container image that provides `mysqldump` or `mariadb-dump` for backups. The image must have a shell.
                          Default: `mysql.embedded.image` if that is set, and otherwise `mysql:8.4`.
                        maxLength: 1024
                        nullable: true
                        pattern: ^[A-Za-z0-9\[][A-Za-z0-9._:/@+\[\]-]*$
                        type: string
                      keep:
                        description: |-
                          The number of scheduled backups of the current database to keep. After a newer backup has succeeded, older ones
                          beyond this number are deleted together with their files. Manual backups, and complete ones that were taken before
                          an upgrade, are never deleted. Default: 7.
                        format: int32
                        maximum: 10000
                        minimum: 1
                        nullable: true
                        type: integer
                      schedule:
                        description: |-
                          When to take scheduled backups, in UTC: five cron fields such as `0 3 * * *`, or a shorthand such as `@daily`. A
                          schedule requires `storage`. Default: no scheduled backups are taken.
                        maxLength: 256
                        nullable: true
                        pattern: ^ *(@[a-z]+|[0-9A-Za-z*?,/#-]+( +[0-9A-Za-z*?,/#-]+){4}) *$
                        type: string
                      storage:
                        description: |-
                          The volume or S3 bucket in which backups of this database are stored. When it is set, db-migrator takes a backup
                          before each phase of a schema upgrade that it runs, and the upgrade waits until that backup is complete.
                        nullable: true
                        properties:
                          persistentVolumeClaim:
                            description: The PersistentVolumeClaim that holds the backup files. Set exactly one of this field and `s3`.
                            nullable: true
                            properties:
                              claimName:
                                description: The name of a PersistentVolumeClaim in the same namespace as this resource. You must create the claim yourself.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - claimName
                            type: object
                          s3:
                            description: |-
                              The bucket that holds the backup files, on Amazon S3 or on an S3-compatible server. Set exactly one of this
                              field and `persistentVolumeClaim`.
                            nullable: true
                            properties:
                              bucket:
                                description: The name of the S3 bucket. The bucket must already exist.
                                maxLength: 255
                                pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                                type: string
                              caSecretRef:
                                description: |-
                                  The Secret that holds certificate authorities to trust for the S3 server, in PEM format. They are trusted in
                                  addition to the public authorities. The default key is `ca.crt`.
                                nullable: true
                                properties:
                                  key:
                                    description: The key in the Secret that holds the value. The description of the parent field gives the default key.
                                    maxLength: 253
                                    nullable: true
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: The name of the Secret, which must be in the same namespace as this resource.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                required:
                                - name
                                type: object
                              credentialsSecretRef:
                                description: |-
                                  The Secret that holds the S3 access key, in the keys `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and optionally
                                  `AWS_SESSION_TOKEN`. Default: the identity of the Job's pod is used. Choose the pod's service account in
                                  `mysql.job.podTemplate`.
                                nullable: true
                                properties:
                                  name:
                                    description: The name of the referenced object, which must be in the same namespace as this resource.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                required:
                                - name
                                type: object
                              endpoint:
                                description: "The URL of the S3 server, without the bucket's name. Default: Amazon's endpoint for the region."
                                maxLength: 1024
                                nullable: true
                                pattern: ^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~-]+)*/*$
                                type: string
                              prefix:
                                description: "The folder within the bucket that holds the backup files, such as `apollo/pro`. Default: the root of the bucket."
                                maxLength: 512
                                nullable: true
                                pattern: ^/?([A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*(/[A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*)*/?)?$
                                type: string
                              region:
                                description: |-
                                  The region of the S3 bucket. Default: the variable `AWS_REGION` of the Job's pod, or `us-east-1` if that is
                                  unset.
                                maxLength: 64
                                nullable: true
                                pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
                                type: string
                              virtualHostedStyle:
                                description: |-
                                  If true, requests name the bucket in the host name instead of in the path, which some S3 providers require.
                                  Default: false.
                                nullable: true
                                type: boolean
                            required:
                            - bucket
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: a backup storage must set exactly one of persistentVolumeClaim and s3
                          rule: has(self.persistentVolumeClaim) != has(self.s3)
                    type: object
                    x-kubernetes-validations:
                    - message: a backup schedule needs storage for its files; set mysql.backup.storage, or remove the schedule
                      rule: "!has(self.schedule) || has(self.storage)"
                  blockingChanges:
                    description: |-
                      Whether an upgrade may make a schema change that blocks the writers of a large table. With Allow, publishing pauses
                      while such a table is copied. With Hold, db-migrator leaves those changes out and lists them in
                      status.database.leftOut, or stops the upgrade before it starts if Apollo needs one. Default: Allow.
                    enum:
                    - Allow
                    - Hold
                    nullable: true
                    type: string
                  contract:
                    description: |-
                      When to run the contract. The contract is the last phase of an upgrade, and makes the schema changes that older
                      Apollo servers cannot run with. With Hold, it waits on every database. With Auto, it runs once this resource's older
                      pods are gone. Leaving the field out differs from both: the contract then waits only on a shared database, which is
                      one that db-migrator did not install or that several resources use.
                    enum:
                    - Hold
                    - Auto
                    nullable: true
                    type: string
                  database:
                    description: |-
                      The name of the database on the MySQL server. db-migrator creates the database if it is missing and the account
                      is allowed to. Default: `ApolloConfigDB` for an environment, and `ApolloPortalDB` for a portal.
                    maxLength: 64
                    minLength: 1
                    nullable: true
                    pattern: ^[^\x00-\x1f]*[^\x00-\x20]$
                    type: string
                  embedded:
                    description: "Settings for the embedded MySQL server. This field is allowed only with `mysqlEmbedded: true`."
                    nullable: true
                    properties:
                      image:
                        description: "The container image of the embedded MySQL server. Default: `mysql:8.4`."
                        maxLength: 1024
                        nullable: true
                        pattern: ^[A-Za-z0-9\[][A-Za-z0-9._:/@+\[\]-]*$
                        type: string
                      resources:
                        description: |-
                          The resource requests and limits of the embedded MySQL container. Setting this field replaces all the defaults.
                          Default: requests of 100m CPU and 256Mi of memory, and a memory limit of 1Gi.
                        nullable: true
                        properties:
                          limits:
                            additionalProperties:
                              maxLength: 32
                              pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            description: "The most of each resource that the container may use, such as `memory: 1Gi`."
                            maxProperties: 16
                            nullable: true
                            type: object
                          requests:
                            additionalProperties:
                              maxLength: 32
                              pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            description: "The resources that are reserved for the container, such as `cpu: 500m` and `memory: 1Gi`."
                            maxProperties: 16
                            nullable: true
                            type: object
                        type: object
                      storage:
                        description: |-
                          The size of the embedded MySQL server's volume. The volume can grow if its StorageClass allows that, but it
                          cannot shrink. Default: 2Gi.
                        maxLength: 32
                        nullable: true
                        pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                        x-kubernetes-int-or-string: true
                      storageClassName:
                        description: |-
                          The StorageClass of the embedded MySQL server's volume. It cannot change once the volume exists. Default: the
                          cluster's default StorageClass.
                        maxLength: 253
                        nullable: true
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    type: object
                  jdbcParameters:
                    additionalProperties:
                      maxLength: 1024
                      type: string
                    description: |-
                      Additional Connector/J parameters for the JDBC URL of Apollo's pods. db-migrator's Jobs do not use them. A
                      parameter is refused if it is unsafe, holds a password, or changes the account, route, encoding or TLS mode.
                    maxProperties: 64
                    nullable: true
                    type: object
                  job:
                    description: Settings for the pods of the Jobs that check, migrate, back up and restore the database.
                    nullable: true
                    properties:
                      podTemplate:
                        description: |-
                          A partial pod template that is merged over the generated pod of each Job, as a strategic merge patch. Use it to
                          add a proxy sidecar, a service account or placement rules. The main container is named `db-migrator`.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      resources:
                        description: |-
                          The resource requests and limits of each container that db-migrator puts in a Job's pod. Setting this field
                          replaces all the defaults. Default: requests of 50m CPU and 64Mi of memory (32Mi for the dump tool), and a
                          memory limit of 256Mi.
                        nullable: true
                        properties:
                          limits:
                            additionalProperties:
                              maxLength: 32
                              pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            description: "The most of each resource that the container may use, such as `memory: 1Gi`."
                            maxProperties: 16
                            nullable: true
                            type: object
                          requests:
                            additionalProperties:
                              maxLength: 32
                              pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            description: "The resources that are reserved for the container, such as `cpu: 500m` and `memory: 1Gi`."
                            maxProperties: 16
                            nullable: true
                            type: object
                        type: object
                    type: object
                  replaces:
                    description: |-
                      Confirms a move to another database. Set it to the current `status.database.id`. Without it, a connection that
                      leads to an empty or a different database is refused, and the pods stay on the database in use.
                    maxLength: 64
                    minLength: 1
                    nullable: true
                    pattern: ^[-._a-zA-Z0-9]+$
                    type: string
                  restoreFrom:
                    description: |-
                      A backup to restore into the database if the database is missing or empty. A restore never overwrites existing
                      data, so this field may stay in the spec afterwards.
                    nullable: true
                    properties:
                      backupRef:
                        description: |-
                          The ApolloBackup to restore, which must be in the same namespace as this resource. To restore a backup from
                          anywhere else, set `storage` and `file` instead.
                        nullable: true
                        properties:
                          name:
                            description: The name of the referenced object, which must be in the same namespace as this resource.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                      file:
                        description: The name of the file to restore, relative to `storage`. An ApolloBackup shows this name in `status.file`.
                        maxLength: 512
                        nullable: true
                        pattern: ^[A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*(/[A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*)*$
                        type: string
                      storage:
                        description: The volume or S3 bucket that holds the file to restore. Set it together with `file`.
                        nullable: true
                        properties:
                          persistentVolumeClaim:
                            description: The PersistentVolumeClaim that holds the backup files. Set exactly one of this field and `s3`.
                            nullable: true
                            properties:
                              claimName:
                                description: The name of a PersistentVolumeClaim in the same namespace as this resource. You must create the claim yourself.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - claimName
                            type: object
                          s3:
                            description: |-
                              The bucket that holds the backup files, on Amazon S3 or on an S3-compatible server. Set exactly one of this
                              field and `persistentVolumeClaim`.
                            nullable: true
                            properties:
                              bucket:
                                description: The name of the S3 bucket. The bucket must already exist.
                                maxLength: 255
                                pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                                type: string
                              caSecretRef:
                                description: |-
                                  The Secret that holds certificate authorities to trust for the S3 server, in PEM format. They are trusted in
                                  addition to the public authorities. The default key is `ca.crt`.
                                nullable: true
                                properties:
                                  key:
                                    description: The key in the Secret that holds the value. The description of the parent field gives the default key.
                                    maxLength: 253
                                    nullable: true
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: The name of the Secret, which must be in the same namespace as this resource.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                required:
                                - name
                                type: object
                              credentialsSecretRef:
                                description: |-
                                  The Secret that holds the S3 access key, in the keys `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and optionally
                                  `AWS_SESSION_TOKEN`. Default: the identity of the Job's pod is used. Choose the pod's service account in
                                  `mysql.job.podTemplate`.
                                nullable: true
                                properties:
                                  name:
                                    description: The name of the referenced object, which must be in the same namespace as this resource.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                required:
                                - name
                                type: object
                              endpoint:
                                description: "The URL of the S3 server, without the bucket's name. Default: Amazon's endpoint for the region."
                                maxLength: 1024
                                nullable: true
                                pattern: ^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~-]+)*/*$
                                type: string
                              prefix:
                                description: "The folder within the bucket that holds the backup files, such as `apollo/pro`. Default: the root of the bucket."
                                maxLength: 512
                                nullable: true
                                pattern: ^/?([A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*(/[A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*)*/?)?$
                                type: string
                              region:
                                description: |-
                                  The region of the S3 bucket. Default: the variable `AWS_REGION` of the Job's pod, or `us-east-1` if that is
                                  unset.
                                maxLength: 64
                                nullable: true
                                pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
                                type: string
                              virtualHostedStyle:
                                description: |-
                                  If true, requests name the bucket in the host name instead of in the path, which some S3 providers require.
                                  Default: false.
                                nullable: true
                                type: boolean
                            required:
                            - bucket
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: a backup storage must set exactly one of persistentVolumeClaim and s3
                          rule: has(self.persistentVolumeClaim) != has(self.s3)
                    type: object
                    x-kubernetes-validations:
                    - message: restoreFrom must set either backupRef alone, or both storage and file
                      rule: "has(self.backupRef) ? !has(self.storage) && !has(self.file) : has(self.storage) && has(self.file)"
                  retention:
                    description: |-
                      Deletes old releases, commits, audit rows and client addresses on a schedule. Only rows that a complete backup
                      holds are deleted. Default: nothing is ever deleted.
                    nullable: true
                    properties:
                      dryRun:
                        description: |-
                          If true, a purge deletes nothing, and only reports the rows and bytes that it would delete. A dry run also
                          starts as soon as these settings change. Default: false.
                        nullable: true
                        type: boolean
                      keepDays:
                        description: "A purge keeps the rows that were written within this many days. Default: 180."
                        format: int32
                        maximum: 36500
                        minimum: 0
                        nullable: true
                        type: integer
                      keepReleases:
                        description: "A purge keeps this many releases of each Apollo namespace, whatever their age. Default: 20."
                        format: int32
                        maximum: 100000
                        minimum: 2
                        nullable: true
                        type: integer
                      schedule:
                        description: "When a purge runs, as a cron expression in UTC. Default: `0 4 * * 0`, which is every Sunday at 04:00."
                        maxLength: 128
                        nullable: true
                        pattern: ^ *(@[a-z]+|[0-9A-Za-z*?,/#-]+( +[0-9A-Za-z*?,/#-]+){4}) *$
                        type: string
                    type: object
                  schemaPolicy:
                    description: |-
                      Who installs and upgrades the database schema. With Migrate, db-migrator does. With Review, db-migrator
                      publishes the SQL in a ConfigMap and waits for a DBA to run it. With Unmanaged, db-migrator checks only that the
                      login works and the database exists. Default: Migrate.
                    enum:
                    - Migrate
                    - Review
                    - Unmanaged
                    nullable: true
                    type: string
                  secretRef:
                    description: |-
                      The name of a Secret that holds the MySQL login in the keys `HOST`, `USER_NAME`, `PASSWORD` and optionally
                      `PORT` (default: 3306). When the Secret changes, a Job tests the new login before any Apollo pod receives it.
                      Set exactly one of this field and `mysqlEmbedded: true`.
                    maxLength: 253
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  tls:
                    description: |-
                      TLS settings for the connections to MySQL, from both Apollo's pods and db-migrator's Jobs. Default: TLS is used
                      if the server offers it, and the certificate is not verified.
                    nullable: true
                    properties:
                      caSecretRef:
                        description: |-
                          The Secret that holds the certificate authorities to trust for MySQL, in PEM format. The default key is
                          `ca.crt`. The mode VerifyCA requires this field. Without it, VerifyIdentity trusts the public authorities.
                        nullable: true
                        properties:
                          key:
                            description: The key in the Secret that holds the value. The description of the parent field gives the default key.
                            maxLength: 253
                            nullable: true
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: The name of the Secret, which must be in the same namespace as this resource.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                      mode:
                        description: |-
                          How strictly TLS to MySQL is required, as in MySQL's `ssl-mode`. Disabled uses no TLS. Preferred uses TLS if the
                          server offers it, and Required always does, but neither verifies the certificate. VerifyCA verifies the
                          certificate against `caSecretRef`, which it requires. VerifyIdentity also verifies that the certificate names
                          the host. Default: Preferred.
                        enum:
                        - Disabled
                        - Preferred
                        - Required
                        - VerifyCA
                        - VerifyIdentity
                        nullable: true
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: tls.caSecretRef is used only with tls.mode VerifyCA or VerifyIdentity; set one of those modes, or remove caSecretRef
                      rule: "!has(self.caSecretRef) || (has(self.mode) && self.mode in ['VerifyCA', 'VerifyIdentity'])"
                type: object
              mysqlEmbedded:
                description: |-
                  If true, db-migrator runs a MySQL server for this resource, as one pod with a volume. It is meant for demos. Set
                  exactly one of `mysqlEmbedded: true` and `mysql.secretRef`. Default: false.
                nullable: true
                type: boolean
              suspend:
                description: |-
                  If true, the controllers stop changing and repairing this resource's children and database, and scheduled
                  backups pause. Pods keep running, and a running Job finishes. Default: false.
                nullable: true
                type: boolean
              version:
                description: |-
                  The version of Apollo to run, such as `2.5.2`, from 1.9.0 to 2.5.x. A release line such as `"2.4"` means its
                  newest known patch release, which is then pinned in `status.version`. Changing the version upgrades the database
                  schema first and then the pods.
                x-kubernetes-preserve-unknown-fields: true
            required:
            - version
            type: object
            x-kubernetes-validations:
            - message: "the resource needs one database server, so set exactly one of mysqlEmbedded: true and mysql.secretRef"
              rule: (has(self.mysqlEmbedded) && self.mysqlEmbedded) != (has(self.mysql) && has(self.mysql.secretRef))
            - message: "mysql.embedded configures the embedded MySQL server, so it needs mysqlEmbedded: true"
              rule: "!has(self.mysql) || !has(self.mysql.embedded) || (has(self.mysqlEmbedded) && self.mysqlEmbedded)"
          status:
            default:
              observedGeneration: -1
            description: |-
              The observed state of an ApolloEnvironment. db-migrator writes `database` and the conditions about the database and
              its backups, and env-operator writes the rest.
            properties:
              adminAdvertisedUrl:
                description: The address of the admin service that the meta server tells portals to use.
                nullable: true
                type: string
              adminService:
                description: How many admin service pods exist, and how many of them are ready.
                nullable: true
                properties:
                  readyReplicas:
                    default: 0
                    description: The number of this service's pods that are ready.
                    format: int64
                    type: integer
                  replicas:
                    default: 0
                    description: The number of this service's pods that exist.
                    format: int64
                    type: integer
                type: object
              adminTokenRevision:
                description: |-
                  An identifier of the current admin token, which reveals nothing about the token. It changes when the token is
                  rotated.
                nullable: true
                type: string
              adminTokenSecret:
                description: The name of the Secret whose key `TOKEN` holds the token that portals send to the admin service.
                nullable: true
                type: string
              advertisedUrl:
                description: The address of the config service that the meta server tells clients to use.
                nullable: true
                type: string
              completedTokenRevocation:
                description: |-
                  The last value of the annotation `k8s.apolloconfig.com/revoke-admin-token` whose revocation has ended, so that
                  no pod accepts an older token. A value is shown only if it is one line of at most 253 characters.
                maxLength: 253
                nullable: true
                pattern: ^[^\r\n]+$
                type: string
              completedTokenRotation:
                description: |-
                  The last value of the annotation `k8s.apolloconfig.com/rotate-admin-token` whose rotation has ended, so that no
                  pod accepts an older token. A value is shown only if it is one line of at most 253 characters.
                maxLength: 253
                nullable: true
                pattern: ^[^\r\n]+$
                type: string
              conditions:
                description: |-
                  The conditions of the resource. `Ready` summarises its state. `Reconciling` is present while work is under way,
                  and `Stalled` while a person must act. `DatabaseReady` reports on the database.
                items:
                  description: One aspect of a resource's state, such as whether it is ready.
                  properties:
                    lastTransitionTime:
                      description: When the condition's `status` last changed. A new reason or message does not move this time.
                      format: date-time
                      nullable: true
                      type: string
                    message:
                      default: ""
                      description: Why the condition has this status, and what to do about it.
                      type: string
                    observedGeneration:
                      description: The `metadata.generation` of the resource when the controller set this condition.
                      format: int64
                      nullable: true
                      type: integer
                    reason:
                      default: ""
                      description: One word for why the condition has this status. Reasons keep their meaning, and any release may add new ones.
                      type: string
                    status:
                      description: "Whether the condition holds: True, False or Unknown."
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect of the resource that this condition describes, such as `Ready`.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              configService:
                description: How many config service pods exist, and how many of them are ready.
                nullable: true
                properties:
                  readyReplicas:
                    default: 0
                    description: The number of this service's pods that are ready.
                    format: int64
                    type: integer
                  replicas:
                    default: 0
                    description: The number of this service's pods that exist.
                    format: int64
                    type: integer
                type: object
              database:
                description: The state of the database, as db-migrator last observed it.
                nullable: true
                properties:
                  addressDigest:
                    description: |-
                      A digest of the IP addresses, the port and the name at which a Job last found the database. Two resources with
                      the same digest share a database, whatever its claims say. It is absent if the server is on a loopback address.
                    maxLength: 64
                    nullable: true
                    type: string
                  backup:
                    description: The last successful backup of this database, and when the next is due.
                    nullable: true
                    properties:
                      databaseId:
                        description: The id of the database that the last successful backup was taken from.
                        nullable: true
                        type: string
                      dueTime:
                        description: |-
                          The earliest scheduled time since which no backup has succeeded. It is in the past while a scheduled backup is
                          running or failing, and otherwise it equals `nextScheduleTime`.
                        format: date-time
                        nullable: true
                        type: string
                      lastBackup:
                        description: The name of the newest ApolloBackup of this database that succeeded.
                        nullable: true
                        type: string
                      lastSuccessTime:
                        description: The snapshot time of the last successful backup of this database.
                        format: date-time
                        nullable: true
                        type: string
                      nextScheduleTime:
                        description: When the next scheduled backup starts.
                        format: date-time
                        nullable: true
                        type: string
                      schedule:
                        description: The value of `mysql.backup.schedule` from which `nextScheduleTime` and `dueTime` were computed.
                        nullable: true
                        type: string
                    type: object
                  caseSensitiveNames:
                    description: |-
                      It is true if the database compares the names of apps, clusters and namespaces with case, which MySQL's default
                      collations do not. The config service's cache is told to do the same. It is absent until a Job has looked.
                    nullable: true
                    type: boolean
                  compatibleVersions:
                    description: |-
                      The range of Apollo release lines that can run on the database schema. It is absent under
                      `schemaPolicy: Unmanaged`.
                    nullable: true
                    properties:
                      max:
                        description: The newest release line of Apollo in the range, such as `2.5`.
                        type: string
                      min:
                        description: The oldest release line of Apollo in the range, such as `2.0`.
                        type: string
                    required:
                    - max
                    - min
                    type: object
                  compatibleVersionsFor:
                    description: The name of the connection Secret of the database on which `compatibleVersions` was found.
                    maxLength: 253
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  connectionSecret:
                    description: |-
                      The name of the connection Secret that Apollo's pods should use. It is an immutable Secret in which db-migrator
                      keeps the most recent MySQL address and login that a Job tested successfully.
                    nullable: true
                    type: string
                  id:
                    description: |-
                      The unique id of the database, which db-migrator stores in the database itself. To move to another database, set
                      `mysql.replaces` to this id.
                    nullable: true
                    type: string
                  idUsage:
                    description: The one of Apollo's tables that had used the largest share of its ids when a Job last looked.
                    nullable: true
                    properties:
                      percent:
                        default: 0
                        description: The percentage of its possible ids that the table has given out, rounded down.
                        format: int32
                        maximum: 100
                        minimum: 0
                        type: integer
                      table:
                        default: ""
                        description: The name of the table.
                        maxLength: 64
                        type: string
                    type: object
                  largestTables:
                    description: |-
                      The five largest of Apollo's tables that had 1 MiB or more when a Job last looked. The figures are the server's
                      estimates, and the bytes include the indexes.
                    items:
                      description: The size of a table, or of the part of it that a purge deleted.
                      properties:
                        bytes:
                          default: 0
                          description: The size of those rows, in bytes.
                          format: int64
                          type: integer
                        rows:
                          default: 0
                          description: The number of rows.
                          format: int64
                          type: integer
                        table:
                          default: ""
                          description: The name of the table.
                          maxLength: 64
                          type: string
                      type: object
                    maxItems: 16
                    nullable: true
                    type: array
                  lastJob:
                    description: The most recent Job that checked or migrated the database and has ended, with its result.
                    nullable: true
                    properties:
                      durationSeconds:
                        default: 0
                        description: How long the Job ran, in seconds.
                        format: int64
                        type: integer
                      finishedAt:
                        default: ""
                        description: When db-migrator recorded the end of the Job, in RFC 3339 format.
                        type: string
                      inspectionFailed:
                        description: |-
                          It is true if the Job was a routine inspection that failed while Apollo's pods were ready. The cause is then in
                          `database.warnings`.
                        nullable: true
                        type: boolean
                      message:
                        description: An explanation of the Job's `reason`, and what to do about it.
                        nullable: true
                        type: string
                      name:
                        default: ""
                        description: The name of the Job. Read its log with `kubectl logs job/<name>`.
                        type: string
                      reason:
                        description: |-
                          The reason why the Job failed or left work unfinished, in which case db-migrator runs another Job. It is absent
                          if the Job finished all its work.
                        nullable: true
                        type: string
                      settings:
                        default: ""
                        description: A digest of the other settings that the Job ran with. When they change, a Job that failed is retried at once.
                        type: string
                      sinceGeneration:
                        description: The `metadata.generation` of the resource since which Jobs have run with this `subject` and these `settings`.
                        format: int64
                        nullable: true
                        type: integer
                      subject:
                        default: ""
                        description: |-
                          A digest of what the Job's result applies to: mainly the connection, the release line and the schema policy.
                          When the digest of the current spec differs, db-migrator runs a new Job.
                        type: string
                      unfinishedSince:
                        description: |-
                          When Jobs first ended with this `reason`. The delay between retries grows with the time since then, from 3
                          seconds to 5 minutes.
                        nullable: true
                        type: string
                      unreadySince:
                        description: |-
                          The value that `serving.unreadySince` had when the Job was started. When that field gets another value,
                          db-migrator checks the database at once.
                        format: date-time
                        maxLength: 64
                        nullable: true
                        type: string
                      usable:
                        description: |-
                          Whether the Job found that the requested version of Apollo can use the database. It is absent if the Job could
                          not decide that yet. A Job that only inspects the database leaves it unchanged, and reports a fault in `outage`.
                        nullable: true
                        type: boolean
                    type: object
                  lastRestore:
                    description: The last restore that filled a database for this resource.
                    nullable: true
                    properties:
                      databaseId:
                        description: The id of the database that was filled. The resource uses that database while this equals `database.id`.
                        maxLength: 64
                        nullable: true
                        type: string
                      file:
                        default: ""
                        description: The name of the file that was restored.
                        maxLength: 1024
                        type: string
                      snapshotTime:
                        description: When the backup in that file was taken. It is absent for a dump that db-migrator did not make.
                        format: date-time
                        maxLength: 64
                        nullable: true
                        type: string
                      unverified:
                        description: What could not be verified about the file. It is absent if the file was shown to be complete.
                        maxLength: 1024
                        nullable: true
                        type: string
                    type: object
                  leftOut:
                    description: |-
                      The parts of Apollo's schema that this database lacks, such as a unique key that a partitioned table cannot take,
                      or a change that `mysql.blockingChanges` holds back. Apollo runs without them.
                      Each entry is a sentence that names the part and the consequence.
                    items:
                      maxLength: 1024
                      type: string
                    maxItems: 16
                    nullable: true
                    type: array
                  loginsVersion:
                    description: |-
                      The release line of the portal pods that stored the current login sessions in the database. Another line may be
                      unable to decode those sessions, so db-migrator clears them when the portal's line changes.
                    nullable: true
                    type: string
                  observedGeneration:
                    description: The `metadata.generation` of the resource that db-migrator last reconciled.
                    format: int64
                    nullable: true
                    type: integer
                  otherClaims:
                    description: |-
                      The other resources of this cluster that had a claim in the database when a Job last looked, each as
                      `<namespace>/<name>`. They tell a shared database from a copy of its files, which has the same id.
                    items:
                      maxLength: 512
                      type: string
                    maxItems: 100
                    nullable: true
                    type: array
                  outage:
                    description: The fault that keeps Apollo from the database in use. It is absent once a Job has reached that database again.
                    nullable: true
                    properties:
                      message:
                        description: The fault, and what to do about it.
                        maxLength: 4096
                        type: string
                      reason:
                        description: One word for the fault, such as `DatabaseUnreachable`.
                        maxLength: 128
                        type: string
                      since:
                        description: When a Job first found the database unusable.
                        format: date-time
                        maxLength: 64
                        type: string
                    required:
                    - message
                    - reason
                    - since
                    type: object
                  pendingContract:
                    description: |-
                      The state of the contract, while it has not finished. The contract is the last phase of an upgrade, and makes
                      the schema changes that older Apollo servers cannot run with.
                    nullable: true
                    properties:
                      announced:
                        default: false
                        description: Whether db-migrator has already raised `compatibleVersions.min` in preparation for the contract.
                        type: boolean
                      min:
                        default: ""
                        description: The oldest release line of Apollo that can run on the schema after the contract.
                        type: string
                      shared:
                        default: false
                        description: |-
                          Whether Apollo servers that db-migrator cannot see may use the database, because db-migrator did not install it
                          or several resources use it. If true, the contract waits for `mysql.contract: Auto`.
                        type: boolean
                    type: object
                  reportConfigMap:
                    description: |-
                      The name of the ConfigMap that holds the SQL for a DBA to run, or the full list of the problems that block a
                      migration.
                    nullable: true
                    type: string
                  requestedConnectionSecret:
                    description: |-
                      The name of the connection Secret that the spec asks for at `database.observedGeneration`. It differs from
                      `compatibleVersionsFor` while db-migrator is testing another login, or is moving or restoring to another
                      database.
                    maxLength: 253
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  retention:
                    description: When the next purge of old history is due, and what the last one deleted. It is present with `mysql.retention`.
                    nullable: true
                    properties:
                      dueTime:
                        description: When the next purge is due. It is in the past while that purge waits, runs or fails.
                        format: date-time
                        maxLength: 64
                        nullable: true
                        type: string
                      lastPurge:
                        description: The last purge or dry run that succeeded.
                        nullable: true
                        properties:
                          backupFile:
                            description: The backup file that holds the deleted rows. It is absent after a dry run that had no backup.
                            maxLength: 1024
                            nullable: true
                            type: string
                          dryRun:
                            default: false
                            description: Whether the purge was a dry run, which deletes nothing.
                            type: boolean
                          finishedAt:
                            description: When db-migrator recorded the end of the purge.
                            format: date-time
                            maxLength: 64
                            nullable: true
                            type: string
                          keepDays:
                            default: 0
                            description: The value of `keepDays` that the purge ran with.
                            format: int64
                            type: integer
                          keepReleases:
                            default: 0
                            description: The value of `keepReleases` that the purge ran with.
                            format: int64
                            type: integer
                          tables:
                            default: []
                            description: What was deleted from each table, or would have been in a dry run. Tables that lost nothing are not listed.
                            items:
                              description: The size of a table, or of the part of it that a purge deleted.
                              properties:
                                bytes:
                                  default: 0
                                  description: The size of those rows, in bytes.
                                  format: int64
                                  type: integer
                                rows:
                                  default: 0
                                  description: The number of rows.
                                  format: int64
                                  type: integer
                                table:
                                  default: ""
                                  description: The name of the table.
                                  maxLength: 64
                                  type: string
                              type: object
                            maxItems: 32
                            type: array
                        type: object
                      schedule:
                        description: The schedule from which `dueTime` was worked out.
                        maxLength: 128
                        nullable: true
                        type: string
                    type: object
                  rivalClaims:
                    description: |-
                      The other environments of this cluster that had claimed the requested database when a Job tried it. This resource
                      gets the database once all of them have left it or handed it over.
                    nullable: true
                    properties:
                      databaseId:
                        default: ""
                        description: The id of the database that the environments have claimed.
                        maxLength: 64
                        type: string
                      environments:
                        default: []
                        description: The environments that have claimed the database, each as `<namespace>/<name>`.
                        items:
                          maxLength: 512
                          type: string
                        maxItems: 1000
                        type: array
                    type: object
                  schemaVersion:
                    description: The release line of Apollo, such as `2.5`, that the database schema belongs to.
                    nullable: true
                    type: string
                  staleLoginsBefore:
                    description: |-
                      When db-migrator confirmed the schema for another release line than `loginsVersion`. The login sessions from
                      before this time are those that it has yet to clear.
                    format: date-time
                    maxLength: 64
                    nullable: true
                    type: string
                  upgradedWithoutBackup:
                    description: The release line, such as `2.5`, for which db-migrator changed the schema while no backup storage was configured.
                    maxLength: 16
                    nullable: true
                    pattern: ^[0-9]+\.[0-9]+$
                    type: string
                  warnings:
                    description: |-
                      The risks that the last Job found in the database, such as a table that is running out of ids. None of them
                      stops Apollo today. Each entry names one risk and its remedy.
                    items:
                      maxLength: 1024
                      type: string
                    maxItems: 16
                    nullable: true
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              env:
                description: "The environment's name as Apollo spells it: `spec.env` in upper case, with PROD as PRO and FWS as FAT."
                nullable: true
                type: string
              lastAccepted:
                description: |-
                  What env-operator last accepted of the spec. While the spec cannot be applied, as under `InvalidSpec`, children
                  are repaired from this record.
                nullable: true
                properties:
                  images:
                    additionalProperties:
                      maxLength: 1024
                      pattern: ^[A-Za-z0-9\[][A-Za-z0-9._:/@+\[\]-]*$
                      type: string
                    description: |-
                      The images that the spec named when `status.version` was accepted, by component: `config`, `admin` or `portal`.
                      A component that runs the default image has no entry. An `Apollo` does not have this field.
                    maxProperties: 8
                    nullable: true
                    type: object
                  partlyAppliedSpec:
                    description: |-
                      A later valid spec, as a JSON object, that some children have taken while the API server refused another child.
                      It is absent once a spec has been applied in full.
                    maxLength: 131072
                    nullable: true
                    pattern: ^\{
                    type: string
                  spec:
                    description: |-
                      The last spec that the operator applied in full, as a JSON object. It is absent if that spec is larger than
                      128 KiB.
                    maxLength: 131072
                    nullable: true
                    pattern: ^\{
                    type: string
                type: object
              metaServerUrl:
                description: |-
                  The address of the meta server, which is part of the config service, inside the cluster. Give it to clients in
                  the cluster as `APOLLO_META`.
                nullable: true
                type: string
              observedGeneration:
                description: |-
                  The `metadata.generation` that env-operator or portal-operator last reconciled. It is -1 until the operator has
                  seen the resource.
                format: int64
                nullable: true
                type: integer
              requestedVersion:
                description: |-
                  The value of `spec.version` for which `status.version` was chosen. While `spec.version` still has this value,
                  the patch release stays pinned, even if a newer operator knows a newer one.
                nullable: true
                type: string
              serving:
                description: |-
                  The versions of Apollo and the database connections that the pods still use, including terminating pods.
                  db-migrator reads this to learn when the older ones are no longer needed.
                nullable: true
                properties:
                  connectionSecrets:
                    description: |-
                      The names of the connection Secrets that the pods use or may still be started with. The list also has the Secret
                      that `database.connectionSecret` named when the operator wrote it.
                    items:
                      type: string
                    nullable: true
                    type: array
                  min:
                    description: |-
                      The value of `database.compatibleVersions.min` that the operator has seen. By repeating it here, the operator
                      promises to move no pod to an older release line. db-migrator waits for this before it runs the contract, which
                      is the last phase of an upgrade.
                    nullable: true
                    type: string
                  sessionCookie:
                    description: |-
                      The name of a portal's login cookie. It is `SESSION` at first, and portal-operator renames it whenever the portal
                      changes its release line. It is absent if the spec sets the name.
                    maxLength: 64
                    nullable: true
                    pattern: ^SESSION[0-9_]*$
                    type: string
                  unreadySince:
                    description: |-
                      When one of the servers lost its last ready pod. It is absent while every server has one. An outage of MySQL
                      has this effect on the admin service and on the portal, so db-migrator then checks the database. In an
                      environment with no admin pod, it is also set while the config service fails its health check.
                    format: date-time
                    maxLength: 64
                    nullable: true
                    type: string
                  versions:
                    description: The versions of Apollo that the pods run or may still be started with, oldest first.
                    items:
                      type: string
                    nullable: true
                    type: array
                type: object
              version:
                description: The version of Apollo that the pods run, or are being rolled to.
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: ApolloEnvironment
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
  name: apolloportals.k8s.apolloconfig.com
spec:
  group: k8s.apolloconfig.com
  names:
    categories:
    - apollo
    kind: ApolloPortal
    plural: apolloportals
    singular: apolloportal
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="EnvironmentsResolved")].reason
      name: Environments
      type: string
    - jsonPath: .status.url
      name: URL
      type: string
    - jsonPath: .status.database.schemaVersion
      name: Schema
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: An ApolloPortal runs Apollo's web interface, in which users edit and publish configuration. It has a MySQL database of its own, and manages any number of environments.
        properties:
          spec:
            description: |-
              The desired state of an ApolloPortal: its version of Apollo, its database, the environments that it manages, how
              users log in, and its pods and address.
            properties:
              apolloEnvRef:
                description: |-
                  The ApolloEnvironments that this portal manages, in the order in which the portal shows them. For an environment
                  in the same namespace, it is enough that either resource names the other. An environment in another namespace
                  must be listed here, and must also name this portal in its `apolloPortalRef`.
                items:
                  description: A reference to an ApolloEnvironment.
                  properties:
                    ignoreVersion:
                      description: |-
                        If true, the portal is upgraded without waiting for this environment to run the new version first. Default:
                        false.
                      nullable: true
                      type: boolean
                    name:
                      description: The `metadata.name` of the ApolloEnvironment, which may differ from its `spec.env`.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    namespace:
                      description: "The namespace of the ApolloEnvironment. Default: the namespace of this portal."
                      maxLength: 63
                      nullable: true
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 256
                nullable: true
                type: array
              auth:
                description: "How users log in to the portal, and who its super admins are. Default: Apollo's built-in accounts."
                nullable: true
                properties:
                  adminPasswordSecretRef:
                    description: |-
                      The Secret that holds the first password of the portal's built-in account `apollo`. The password is set only
                      when the portal's database is installed or cloned from a backup, so later changes to the Secret have no effect.
                      The default key is `PASSWORD`. Default: a password is generated and stored in the Secret `<name>-portal-admin`.
                    nullable: true
                    properties:
                      key:
                        description: The key in the Secret that holds the value. The description of the parent field gives the default key.
                        maxLength: 253
                        nullable: true
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      name:
                        description: The name of the Secret, which must be in the same namespace as this resource.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    required:
                    - name
                    type: object
                  ldap:
                    description: |-
                      Makes users log in against an LDAP directory instead of with built-in accounts. This field cannot be combined
                      with `oidc`.
                    nullable: true
                    properties:
                      base:
                        description: The base DN under which the portal searches for users, such as `dc=example,dc=com`.
                        maxLength: 1024
                        minLength: 1
                        pattern: ^([^$\r\n]|\$+[^${\r\n])*\$*$
                        type: string
                      bindDn:
                        description: |-
                          The DN of the account with which the portal searches the directory. Set it together with
                          `bindPasswordSecretRef`. Default: the portal searches anonymously.
                        maxLength: 1024
                        minLength: 1
                        nullable: true
                        pattern: ^([^$\r\n]|\$+[^${\r\n])*\$*$
                        type: string
                      bindPasswordSecretRef:
                        description: The Secret that holds the password of the account in `bindDn`. The default key is `PASSWORD`.
                        nullable: true
                        properties:
                          key:
                            description: The key in the Secret that holds the value. The description of the parent field gives the default key.
                            maxLength: 253
                            nullable: true
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: The name of the Secret, which must be in the same namespace as this resource.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                      group:
                        description: Allows only the members of one LDAP group to log in. It cannot be combined with `searchFilter` or `memberOf`.
                        nullable: true
                        properties:
                          base:
                            description: The DN of the entry directly above the group, relative to `ldap.base`, such as `ou=groups`.
                            maxLength: 1024
                            minLength: 1
                            pattern: ^([^$\r\n]|\$+[^${\r\n])*\$*$
                            type: string
                          membership:
                            description: "The LDAP attribute of the group that lists its members. Default: `member`."
                            maxLength: 128
                            nullable: true
                            pattern: ^[A-Za-z0-9][A-Za-z0-9._;-]*$
                            type: string
                          searchFilter:
                            description: The LDAP filter that finds the group, such as `(cn=apollo)`. It must match exactly one group.
                            maxLength: 4096
                            minLength: 1
                            pattern: ^([^$\r\n]|\$+[^${\r\n])*\$*$
                            type: string
                        required:
                        - base
                        - searchFilter
                        type: object
                      mapping:
                        description: The names of the LDAP attributes that hold a user's id, display name and email address.
                        nullable: true
                        properties:
                          email:
                            description: "The LDAP attribute that holds a user's email address. Default: `mail`."
                            maxLength: 128
                            nullable: true
                            pattern: ^[A-Za-z0-9][A-Za-z0-9._;-]*$
                            type: string
                          loginId:
                            description: "The LDAP attribute that holds the id with which a user logs in. Default: `uid`."
                            maxLength: 128
                            nullable: true
                            pattern: ^[A-Za-z0-9][A-Za-z0-9._;-]*$
                            type: string
                          objectClass:
                            description: "The LDAP object class of user entries. Default: `inetOrgPerson`."
                            maxLength: 128
                            nullable: true
                            pattern: ^[A-Za-z0-9][A-Za-z0-9._;-]*$
                            type: string
                          rdnKey:
                            description: "The LDAP attribute that a user's DN starts with. It is used only with `group`. Default: the value of `loginId`."
                            maxLength: 128
                            nullable: true
                            pattern: ^[A-Za-z0-9][A-Za-z0-9._;-]*$
                            type: string
                          userDisplayName:
                            description: "The LDAP attribute that holds a user's display name. Default: `cn`."
                            maxLength: 128
                            nullable: true
                            pattern: ^[A-Za-z0-9][A-Za-z0-9._;-]*$
                            type: string
                        type: object
                      memberOf:
                        description: |-
                          The DNs of the LDAP groups whose members the portal offers when somebody searches it for users. This field does
                          not limit who can log in; use `searchFilter` for that. It cannot be combined with `group`.
                        items:
                          maxLength: 1024
                          minLength: 1
                          pattern: ^[^|{\r\n]+$
                          type: string
                        maxItems: 64
                        minItems: 1
                        nullable: true
                        type: array
                      searchFilter:
                        description: |-
                          The LDAP filter that finds the user who is logging in, with `{0}` standing for the id that they typed. It cannot
                          be combined with `group`. Default: `(<mapping.loginId>={0})`.
                        maxLength: 4096
                        minLength: 1
                        nullable: true
                        pattern: ^([^$\r\n]|\$+[^${\r\n])*\$*$
                        type: string
                      urls:
                        description: The URLs of the LDAP servers, such as `ldaps://ldap.example.com`.
                        items:
                          maxLength: 512
                          pattern: ^ldaps?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?/?$
                          type: string
                        maxItems: 16
                        minItems: 1
                        type: array
                    required:
                    - base
                    - urls
                    type: object
                    x-kubernetes-validations:
                    - message: ldap.bindDn and ldap.bindPasswordSecretRef go together; set both, or neither to search anonymously
                      rule: has(self.bindDn) == has(self.bindPasswordSecretRef)
                    - message: set at most one of ldap.group and ldap.memberOf
                      rule: "!(has(self.group) && has(self.memberOf))"
                    - message: Apollo ignores ldap.searchFilter when ldap.group is set; remove one of the two
                      rule: "!(has(self.group) && has(self.searchFilter))"
                  oidc:
                    description: |-
                      Makes users log in through an OpenID Connect provider instead of with built-in accounts. Register
                      `status.oidcRedirectUrl` with the provider. This field cannot be combined with `ldap`.
                    nullable: true
                    properties:
                      clientId:
                        description: The client id under which the portal is registered with the OpenID Connect provider.
                        maxLength: 512
                        minLength: 1
                        pattern: ^([^$\r\n]|\$+[^${\r\n])*\$*$
                        type: string
                      clientSecretRef:
                        description: The Secret that holds the portal's OpenID Connect client secret. The default key is `CLIENT_SECRET`.
                        properties:
                          key:
                            description: The key in the Secret that holds the value. The description of the parent field gives the default key.
                            maxLength: 253
                            nullable: true
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: The name of the Secret, which must be in the same namespace as this resource.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                      displayNameClaim:
                        description: |-
                          The token claim that holds a user's display name. This setting needs Apollo 2.1 or later. Default:
                          `preferred_username`, or `name` if that claim is missing.
                        maxLength: 256
                        nullable: true
                        pattern: ^[A-Za-z0-9._:/-]+$
                        type: string
                      issuerUri:
                        description: |-
                          The issuer URL of the OpenID Connect provider. It must match the provider's own spelling exactly, including any
                          trailing slash. The portal does not start while it cannot reach this URL.
                        maxLength: 1024
                        pattern: ^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~-]+)*/*$
                        type: string
                      scopes:
                        description: |-
                          The scopes that the portal requests from the OpenID Connect provider. The scope `openid` is always added.
                          Default: `profile` and `email`.
                        items:
                          maxLength: 256
                          pattern: ^[A-Za-z0-9._:/-]+$
                          type: string
                        maxItems: 32
                        nullable: true
                        type: array
                    required:
                    - clientId
                    - clientSecretRef
                    - issuerUri
                    type: object
                  superAdmins:
                    description: |-
                      The ids of the users who have every permission in the portal. With `oidc` or `ldap` the built-in accounts cannot
                      log in, so name a real user here. Default: the `superAdmin` setting in the portal's database, which is `apollo`
                      in a new database.
                    items:
                      maxLength: 256
                      minLength: 1
                      pattern: ^[^,{\s]+$
                      type: string
                    maxItems: 256
                    minItems: 1
                    nullable: true
                    type: array
                type: object
                x-kubernetes-validations:
                - message: a portal has one login method, so set at most one of auth.ldap and auth.oidc
                  rule: "!(has(self.ldap) && has(self.oidc))"
              count:
                description: |-
                  The number of portal pods to run. If it is unset, the Deployment starts with 1 pod and the operator leaves the
                  number alone, so that an autoscaler that targets the Deployment can manage it.
                format: int32
                maximum: 1000
                minimum: 0
                nullable: true
                type: integer
              externalEnvironments:
                description: |-
                  Environments that this portal manages but that are not ApolloEnvironments in this cluster, such as those in
                  another cluster. An upgrade of the portal does not wait for them.
                items:
                  description: An environment that a portal manages but that is not an ApolloEnvironment in this cluster.
                  properties:
                    adminTokenSecretRef:
                      description: |-
                        The Secret that holds the token that the portal sends to the external environment's admin service. The default
                        key is `TOKEN`. If the value is a comma-separated list, the first token is sent. Default: no token is sent.
                      nullable: true
                      properties:
                        key:
                          description: The key in the Secret that holds the value. The description of the parent field gives the default key.
                          maxLength: 253
                          nullable: true
                          pattern: ^[-._a-zA-Z0-9]+$
                          type: string
                        name:
                          description: The name of the Secret, which must be in the same namespace as this resource.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - name
                      type: object
                    env:
                      description: The name by which Apollo knows the external environment, such as UAT.
                      maxLength: 64
                      pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
                      type: string
                    metaServerUrl:
                      description: The URL of the external environment's config service, which is also its meta server, including any context path.
                      maxLength: 1024
                      pattern: ^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~-]+)*/*$
                      type: string
                  required:
                  - env
                  - metaServerUrl
                  type: object
                maxItems: 256
                nullable: true
                type: array
              gateway:
                description: |-
                  A Gateway API HTTPRoute for an environment's config service, or for a portal. It may be set beside `ingress`
                  during a move. Default: no HTTPRoute.
                nullable: true
                properties:
                  hostnames:
                    description: |-
                      The DNS names that the HTTPRoute serves. A name may start with the wildcard `*.`. The first that is not a
                      wildcard becomes the advertised address, unless there is an Ingress or `http.advertisedUrl`. Default: the host
                      names of the Gateways' listeners.
                    items:
                      maxLength: 253
                      pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    maxItems: 16
                    nullable: true
                    type: array
                  metadata:
                    description: Labels and annotations to add to the HTTPRoute.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 65536
                          type: string
                        description: Annotations to add to the object.
                        maxProperties: 128
                        nullable: true
                        type: object
                      labels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                        description: Labels to add to the object. They cannot replace the labels that the operator sets.
                        maxProperties: 64
                        nullable: true
                        type: object
                    type: object
                  parentRefs:
                    description: The Gateways that the HTTPRoute attaches to. Each must allow routes from this resource's namespace.
                    items:
                      description: A Gateway that an HTTPRoute attaches to, and optionally which of its listeners.
                      properties:
                        name:
                          description: The name of the Gateway.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        namespace:
                          description: "The namespace of the Gateway. Default: this resource's namespace."
                          maxLength: 63
                          nullable: true
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        sectionName:
                          description: "The name of the one listener of the Gateway that the route attaches to. Default: every listener that allows it."
                          maxLength: 253
                          nullable: true
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 32
                    minItems: 1
                    type: array
                required:
                - parentRefs
                type: object
              http:
                description: The Service, the context path and the advertised address of an environment's config service, or of a portal.
                nullable: true
                properties:
                  advertisedUrl:
                    description: |-
                      The URL at which callers are told to reach this service, including the context path. Default: the address of the
                      Ingress if there is one, else that of the HTTPRoute, else that of the Service's load balancer, else the
                      Service's DNS name inside the cluster.
                    maxLength: 1024
                    nullable: true
                    pattern: ^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~-]+)*/*$
                    type: string
                  contextPath:
                    description: |-
                      The URL path under which the server serves everything, such as `/apollo`. The probes, the routes and the
                      addresses in status follow it. Default: the root path.
                    maxLength: 256
                    nullable: true
                    pattern: ^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*/?$
                    type: string
                  service:
                    description: "Settings for the Kubernetes Service in front of the pods. Default: a ClusterIP Service on Apollo's own port."
                    nullable: true
                    properties:
                      metadata:
                        description: Labels and annotations to add to the Service.
                        nullable: true
                        properties:
                          annotations:
                            additionalProperties:
                              maxLength: 65536
                              type: string
                            description: Annotations to add to the object.
                            maxProperties: 128
                            nullable: true
                            type: object
                          labels:
                            additionalProperties:
                              maxLength: 63
                              type: string
                            description: Labels to add to the object. They cannot replace the labels that the operator sets.
                            maxProperties: 64
                            nullable: true
                            type: object
                        type: object
                      spec:
                        description: The fields of the Service's spec that you may set. Each has the same meaning as in a Kubernetes Service.
                        nullable: true
                        properties:
                          allocateLoadBalancerNodePorts:
                            description: "Whether a Service of type LoadBalancer also gets node ports. Default: true."
                            nullable: true
                            type: boolean
                          externalTrafficPolicy:
                            description: |-
                              Where the Service routes traffic from outside the cluster: Cluster for any pod, or Local for pods on the node
                              that received it. Default: Cluster.
                            enum:
                            - Cluster
                            - Local
                            nullable: true
                            type: string
                          internalTrafficPolicy:
                            description: |-
                              Where the Service routes traffic from inside the cluster: Cluster for any pod, or Local for pods on the caller's
                              node. Default: Cluster.
                            enum:
                            - Cluster
                            - Local
                            nullable: true
                            type: string
                          ipFamilies:
                            description: |-
                              The IP families of the Service, with the primary one first: IPv4, IPv6 or both. Default: Kubernetes chooses
                              them.
                            items:
                              enum:
                              - IPv4
                              - IPv6
                              type: string
                            maxItems: 2
                            nullable: true
                            type: array
                          ipFamilyPolicy:
                            description: |-
                              Whether the Service has one IP family or both: SingleStack, PreferDualStack or RequireDualStack. Default:
                              SingleStack, or RequireDualStack if `ipFamilies` lists both.
                            enum:
                            - SingleStack
                            - PreferDualStack
                            - RequireDualStack
                            nullable: true
                            type: string
                          loadBalancerClass:
                            description: |-
                              The load balancer implementation that a Service of type LoadBalancer uses. Default: the cluster's default
                              implementation.
                            maxLength: 317
                            nullable: true
                            type: string
                          loadBalancerIP:
                            description: "The IP address to request for a Service of type LoadBalancer. Default: the load balancer chooses one."
                            maxLength: 45
                            nullable: true
                            type: string
                          loadBalancerSourceRanges:
                            description: "The CIDR ranges from which the Service's load balancer accepts connections. Default: all addresses."
                            items:
                              maxLength: 49
                              type: string
                            maxItems: 256
                            nullable: true
                            type: array
                          ports:
                            description: |-
                              The ports of the Service. The first port is used in addresses and by routes. Default: one port named
                              `http`, which is 8080 for the config service, 8090 for the admin service and 8070 for the portal.
                            items:
                              description: One port of the Kubernetes Service of an Apollo service.
                              properties:
                                appProtocol:
                                  description: The application protocol of this Service port, as a hint to proxies and service meshes.
                                  maxLength: 317
                                  nullable: true
                                  type: string
                                name:
                                  description: "The name of this Service port. Default: `http` for the first port, and `port-<number>` for the others."
                                  maxLength: 63
                                  nullable: true
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  type: string
                                nodePort:
                                  description: "The port that a NodePort or LoadBalancer Service opens on each node. Default: Kubernetes chooses one."
                                  format: int32
                                  maximum: 65535
                                  minimum: 1
                                  nullable: true
                                  type: integer
                                port:
                                  description: The port number that the Service listens on.
                                  format: int32
                                  maximum: 65535
                                  minimum: 1
                                  type: integer
                                protocol:
                                  description: "The IP protocol of this Service port: TCP, UDP or SCTP. Default: TCP."
                                  enum:
                                  - TCP
                                  - UDP
                                  - SCTP
                                  nullable: true
                                  type: string
                                targetPort:
                                  description: |-
                                    The number or name of the pod's port that this Service port forwards to. Set it to route through a sidecar.
                                    Default: the port of Apollo's container.
                                  nullable: true
                                  x-kubernetes-int-or-string: true
                              required:
                              - port
                              type: object
                            maxItems: 16
                            minItems: 1
                            nullable: true
                            type: array
                          sessionAffinity:
                            description: "Whether the Service sends each client to the same pod: None or ClientIP. Default: None."
                            enum:
                            - None
                            - ClientIP
                            nullable: true
                            type: string
                          sessionAffinityConfig:
                            description: How long the Service keeps sending a client to the same pod when `sessionAffinity` is ClientIP.
                            nullable: true
                            properties:
                              clientIP:
                                description: clientIP contains the configurations of Client IP based session affinity.
                                properties:
                                  timeoutSeconds:
                                    description: timeoutSeconds specifies the seconds of ClientIP type session sticky time. The value must be >0 && <=86400(for 1 day) if ServiceAffinity == "ClientIP". Default value is 10800(for 3 hours).
                                    format: int32
                                    type: integer
                                type: object
                            type: object
                          trafficDistribution:
                            description: "The Service's preference for routing traffic to nearby pods, such as PreferClose. Default: no preference."
                            maxLength: 63
                            nullable: true
                            type: string
                          type:
                            description: |-
                              The type of the Service: ClusterIP, NodePort or LoadBalancer. With NodePort, also set `advertisedUrl`, because
                              the operator cannot know a node's address. Default: ClusterIP.
                            enum:
                            - ClusterIP
                            - NodePort
                            - LoadBalancer
                            nullable: true
                            type: string
                        type: object
                    type: object
                type: object
              ingress:
                description: "An Ingress for an environment's config service, or for a portal. Default: no Ingress."
                nullable: true
                properties:
                  enabled:
                    description: |-
                      Whether the operator creates the Ingress. Setting it to false deletes the Ingress and keeps these settings in
                      the spec. Default: true.
                    nullable: true
                    type: boolean
                  hosts:
                    description: |-
                      The hosts that the Ingress serves. An enabled Ingress needs at least one. Unless `http.advertisedUrl` is set,
                      the first host that is not a wildcard and that serves the whole context path becomes the advertised address.
                    items:
                      description: One host that an Ingress serves.
                      properties:
                        host:
                          description: The DNS name that the Ingress serves, such as `apollo.example.com`. It may start with the wildcard `*.`.
                          maxLength: 253
                          pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        path:
                          description: |-
                            The path prefixes that the Ingress routes to the Service for this host. Paths are never rewritten. Default: the
                            context path.
                          items:
                            maxLength: 512
                            minLength: 1
                            pattern: ^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*/?$
                            type: string
                          maxItems: 64
                          nullable: true
                          type: array
                      required:
                      - host
                      type: object
                    maxItems: 64
                    nullable: true
                    type: array
                  ingressClassName:
                    description: "The name of the IngressClass of the Ingress. Default: the cluster's default IngressClass."
                    maxLength: 253
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  metadata:
                    description: Labels and annotations to add to the Ingress.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 65536
                          type: string
                        description: Annotations to add to the object.
                        maxProperties: 128
                        nullable: true
                        type: object
                      labels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                        description: Labels to add to the object. They cannot replace the labels that the operator sets.
                        maxProperties: 64
                        nullable: true
                        type: object
                    type: object
                  tls:
                    description: The TLS certificates of the Ingress. A host that one of these entries covers is advertised with `https`.
                    items:
                      description: One TLS certificate of an Ingress.
                      properties:
                        hosts:
                          description: "The host names that this certificate covers. Default: all the hosts of the Ingress."
                          items:
                            maxLength: 253
                            pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          maxItems: 64
                          nullable: true
                          type: array
                        secretName:
                          description: |-
                            The name of the Secret that holds the TLS certificate and its key. Default: the ingress controller's own
                            certificate.
                          maxLength: 253
                          nullable: true
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      type: object
                    maxItems: 64
                    nullable: true
                    type: array
                type: object
                x-kubernetes-validations:
                - message: "an enabled ingress needs at least one entry in hosts; add a host, or set enabled: false"
                  rule: (has(self.enabled) && !self.enabled) || (has(self.hosts) && size(self.hosts) > 0)
              monitoring:
                description: |-
                  Creates a PodMonitor for each Apollo service, so that a Prometheus run by the Prometheus Operator scrapes its
                  pods. Default: no PodMonitors.
                nullable: true
                properties:
                  enabled:
                    description: "Whether the operator creates a PodMonitor for each Apollo service. Default: true, once `monitoring` is set."
                    nullable: true
                    type: boolean
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    description: Labels to add to the PodMonitors, so that your Prometheus selects them.
                    maxProperties: 64
                    nullable: true
                    type: object
                type: object
              mysql:
                description: |-
                  The MySQL database of this resource: how to connect to it, who changes its schema, and how it is backed up and
                  restored.
                nullable: true
                properties:
                  backup:
                    description: "Where backups of the database are stored, and when they are taken. Default: no backups are taken automatically."
                    nullable: true
                    properties:
                      image:
                        description: |-
                          The container image that provides `mysqldump` or `mariadb-dump` for backups. The image must have a shell.
                          Default: `mysql.embedded.image` if that is set, and otherwise `mysql:8.4`.
                        maxLength: 1024
                        nullable: true
                        pattern: ^[A-Za-z0-9\[][A-Za-z0-9._:/@+\[\]-]*$
                        type: string
                      keep:
                        description: |-
                          The number of scheduled backups of the current database to keep. After a newer backup has succeeded, older ones
                          beyond this number are deleted together with their files. Manual backups, and complete ones that were taken before
                          an upgrade, are never deleted. Default: 7.
                        format: int32
                        maximum: 10000
                        minimum: 1
                        nullable: true
                        type: integer
                      schedule:
                        description: |-
                          When to take scheduled backups, in UTC: five cron fields such as `0 3 * * *`, or a shorthand such as `@daily`. A
                          schedule requires `storage`. Default: no scheduled backups are taken.
                        maxLength: 256
                        nullable: true
                        pattern: ^ *(@[a-z]+|[0-9A-Za-z*?,/#-]+( +[0-9A-Za-z*?,/#-]+){4}) *$
                        type: string
                      storage:
                        description: |-
                          The volume or S3 bucket in which backups of this database are stored. When it is set, db-migrator takes a backup
                          before each phase of a schema upgrade that it runs, and the upgrade waits until that backup is complete.
                        nullable: true
                        properties:
                          persistentVolumeClaim:
                            description: The PersistentVolumeClaim that holds the backup files. Set exactly one of this field and `s3`.
                            nullable: true
                            properties:
                              claimName:
                                description: The name of a PersistentVolumeClaim in the same namespace as this resource. You must create the claim yourself.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - claimName
                            type: object
                          s3:
                            description: |-
                              The bucket that holds the backup files, on Amazon S3 or on an S3-compatible server. Set exactly one of this
                              field and `persistentVolumeClaim`.
                            nullable: true
                            properties:
                              bucket:
                                description: The name of the S3 bucket. The bucket must already exist.
                                maxLength: 255
                                pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                                type: string
                              caSecretRef:
                                description: |-
                                  The Secret that holds certificate authorities to trust for the S3 server, in PEM format. They are trusted in
                                  addition to the public authorities. The default key is `ca.crt`.
                                nullable: true
                                properties:
                                  key:
                                    description: The key in the Secret that holds the value. The description of the parent field gives the default key.
                                    maxLength: 253
                                    nullable: true
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: The name of the Secret, which must be in the same namespace as this resource.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                required:
                                - name
                                type: object
                              credentialsSecretRef:
                                description: |-
                                  The Secret that holds the S3 access key, in the keys `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and optionally
                                  `AWS_SESSION_TOKEN`. Default: the identity of the Job's pod is used. Choose the pod's service account in
                                  `mysql.job.podTemplate`.
                                nullable: true
                                properties:
                                  name:
                                    description: The name of the referenced object, which must be in the same namespace as this resource.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                required:
                                - name
                                type: object
                              endpoint:
                                description: "The URL of the S3 server, without the bucket's name. Default: Amazon's endpoint for the region."
                                maxLength: 1024
                                nullable: true
                                pattern: ^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~-]+)*/*$
                                type: string
                              prefix:
                                description: "The folder within the bucket that holds the backup files, such as `apollo/pro`. Default: the root of the bucket."
                                maxLength: 512
                                nullable: true
                                pattern: ^/?([A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*(/[A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*)*/?)?$
                                type: string
                              region:
                                description: |-
                                  The region of the S3 bucket. Default: the variable `AWS_REGION` of the Job's pod, or `us-east-1` if that is
                                  unset.
                                maxLength: 64
                                nullable: true
                                pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
                                type: string
                              virtualHostedStyle:
                                description: |-
                                  If true, requests name the bucket in the host name instead of in the path, which some S3 providers require.
                                  Default: false.
                                nullable: true
                                type: boolean
                            required:
                            - bucket
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: a backup storage must set exactly one of persistentVolumeClaim and s3
                          rule: has(self.persistentVolumeClaim) != has(self.s3)
                    type: object
                    x-kubernetes-validations:
                    - message: a backup schedule needs storage for its files; set mysql.backup.storage, or remove the schedule
                      rule: "!has(self.schedule) || has(self.storage)"
                  blockingChanges:
                    description: |-
                      Whether an upgrade may make a schema change that blocks the writers of a large table. With Allow, publishing pauses
                      while such a table is copied. With Hold, db-migrator leaves those changes out and lists them in
                      status.database.leftOut, or stops the upgrade before it starts if Apollo needs one. Default: Allow.
                    enum:
                    - Allow
                    - Hold
                    nullable: true
                    type: string
                  contract:
                    description: |-
                      When to run the contract. The contract is the last phase of an upgrade, and makes the schema changes that older
                      Apollo servers cannot run with. With Hold, it waits on every database. With Auto, it runs once this resource's older
                      pods are gone. Leaving the field out differs from both: the contract then waits only on a shared database, which is
                      one that db-migrator did not install or that several resources use.
                    enum:
                    - Hold
                    - Auto
                    nullable: true
                    type: string
                  database:
                    description: |-
                      The name of the database on the MySQL server. db-migrator creates the database if it is missing and the account
                      is allowed to. Default: `ApolloConfigDB` for an environment, and `ApolloPortalDB` for a portal.
                    maxLength: 64
                    minLength: 1
                    nullable: true
                    pattern: ^[^\x00-\x1f]*[^\x00-\x20]$
                    type: string
                  embedded:
                    description: "Settings for the embedded MySQL server. This field is allowed only with `mysqlEmbedded: true`."
                    nullable: true
                    properties:
                      image:
                        description: "The container image of the embedded MySQL server. Default: `mysql:8.4`."
                        maxLength: 1024
                        nullable: true
                        pattern: ^[A-Za-z0-9\[][A-Za-z0-9._:/@+\[\]-]*$
                        type: string
                      resources:
                        description: |-
                          The resource requests and limits of the embedded MySQL container. Setting this field replaces all the defaults.
                          Default: requests of 100m CPU and 256Mi of memory, and a memory limit of 1Gi.
                        nullable: true
                        properties:
                          limits:
                            additionalProperties:
                              maxLength: 32
                              pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            description: "The most of each resource that the container may use, such as `memory: 1Gi`."
                            maxProperties: 16
                            nullable: true
                            type: object
                          requests:
                            additionalProperties:
                              maxLength: 32
                              pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            description: "The resources that are reserved for the container, such as `cpu: 500m` and `memory: 1Gi`."
                            maxProperties: 16
                            nullable: true
                            type: object
                        type: object
                      storage:
                        description: |-
                          The size of the embedded MySQL server's volume. The volume can grow if its StorageClass allows that, but it
                          cannot shrink. Default: 2Gi.
                        maxLength: 32
                        nullable: true
                        pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                        x-kubernetes-int-or-string: true
                      storageClassName:
                        description: |-
                          The StorageClass of the embedded MySQL server's volume. It cannot change once the volume exists. Default: the
                          cluster's default StorageClass.
                        maxLength: 253
                        nullable: true
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    type: object
                  jdbcParameters:
                    additionalProperties:
                      maxLength: 1024
                      type: string
                    description: |-
                      Additional Connector/J parameters for the JDBC URL of Apollo's pods. db-migrator's Jobs do not use them. A
                      parameter is refused if it is unsafe, holds a password, or changes the account, route, encoding or TLS mode.
                    maxProperties: 64
                    nullable: true
                    type: object
                  job:
                    description: Settings for the pods of the Jobs that check, migrate, back up and restore the database.
                    nullable: true
                    properties:
                      podTemplate:
                        description: |-
                          A partial pod template that is merged over the generated pod of each Job, as a strategic merge patch. Use it to
                          add a proxy sidecar, a service account or placement rules. The main container is named `db-migrator`.
                        nullable: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      resources:
                        description: |-
                          The resource requests and limits of each container that db-migrator puts in a Job's pod. Setting this field
                          replaces all the defaults. Default: requests of 50m CPU and 64Mi of memory (32Mi for the dump tool), and a
                          memory limit of 256Mi.
                        nullable: true
                        properties:
                          limits:
                            additionalProperties:
                              maxLength: 32
                              pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            description: "The most of each resource that the container may use, such as `memory: 1Gi`."
                            maxProperties: 16
                            nullable: true
                            type: object
                          requests:
                            additionalProperties:
                              maxLength: 32
                              pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-int-or-string: true
                            description: "The resources that are reserved for the container, such as `cpu: 500m` and `memory: 1Gi`."
                            maxProperties: 16
                            nullable: true
                            type: object
                        type: object
                    type: object
                  replaces:
                    description: |-
                      Confirms a move to another database. Set it to the current `status.database.id`. Without it, a connection that
                      leads to an empty or a different database is refused, and the pods stay on the database in use.
                    maxLength: 64
                    minLength: 1
                    nullable: true
                    pattern: ^[-._a-zA-Z0-9]+$
                    type: string
                  restoreFrom:
                    description: |-
                      A backup to restore into the database if the database is missing or empty. A restore never overwrites existing
                      data, so this field may stay in the spec afterwards.
                    nullable: true
                    properties:
                      backupRef:
                        description: |-
                          The ApolloBackup to restore, which must be in the same namespace as this resource. To restore a backup from
                          anywhere else, set `storage` and `file` instead.
                        nullable: true
                        properties:
                          name:
                            description: The name of the referenced object, which must be in the same namespace as this resource.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                      file:
                        description: The name of the file to restore, relative to `storage`. An ApolloBackup shows this name in `status.file`.
                        maxLength: 512
                        nullable: true
                        pattern: ^[A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*(/[A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*)*$
                        type: string
                      storage:
                        description: The volume or S3 bucket that holds the file to restore. Set it together with `file`.
                        nullable: true
                        properties:
                          persistentVolumeClaim:
                            description: The PersistentVolumeClaim that holds the backup files. Set exactly one of this field and `s3`.
                            nullable: true
                            properties:
                              claimName:
                                description: The name of a PersistentVolumeClaim in the same namespace as this resource. You must create the claim yourself.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                            required:
                            - claimName
                            type: object
                          s3:
                            description: |-
                              The bucket that holds the backup files, on Amazon S3 or on an S3-compatible server. Set exactly one of this
                              field and `persistentVolumeClaim`.
                            nullable: true
                            properties:
                              bucket:
                                description: The name of the S3 bucket. The bucket must already exist.
                                maxLength: 255
                                pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                                type: string
                              caSecretRef:
                                description: |-
                                  The Secret that holds certificate authorities to trust for the S3 server, in PEM format. They are trusted in
                                  addition to the public authorities. The default key is `ca.crt`.
                                nullable: true
                                properties:
                                  key:
                                    description: The key in the Secret that holds the value. The description of the parent field gives the default key.
                                    maxLength: 253
                                    nullable: true
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  name:
                                    description: The name of the Secret, which must be in the same namespace as this resource.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                required:
                                - name
                                type: object
                              credentialsSecretRef:
                                description: |-
                                  The Secret that holds the S3 access key, in the keys `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and optionally
                                  `AWS_SESSION_TOKEN`. Default: the identity of the Job's pod is used. Choose the pod's service account in
                                  `mysql.job.podTemplate`.
                                nullable: true
                                properties:
                                  name:
                                    description: The name of the referenced object, which must be in the same namespace as this resource.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                required:
                                - name
                                type: object
                              endpoint:
                                description: "The URL of the S3 server, without the bucket's name. Default: Amazon's endpoint for the region."
                                maxLength: 1024
                                nullable: true
                                pattern: ^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~-]+)*/*$
                                type: string
                              prefix:
                                description: "The folder within the bucket that holds the backup files, such as `apollo/pro`. Default: the root of the bucket."
                                maxLength: 512
                                nullable: true
                                pattern: ^/?([A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*(/[A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*)*/?)?$
                                type: string
                              region:
                                description: |-
                                  The region of the S3 bucket. Default: the variable `AWS_REGION` of the Job's pod, or `us-east-1` if that is
                                  unset.
                                maxLength: 64
                                nullable: true
                                pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
                                type: string
                              virtualHostedStyle:
                                description: |-
                                  If true, requests name the bucket in the host name instead of in the path, which some S3 providers require.
                                  Default: false.
                                nullable: true
                                type: boolean
                            required:
                            - bucket
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: a backup storage must set exactly one of persistentVolumeClaim and s3
                          rule: has(self.persistentVolumeClaim) != has(self.s3)
                    type: object
                    x-kubernetes-validations:
                    - message: restoreFrom must set either backupRef alone, or both storage and file
                      rule: "has(self.backupRef) ? !has(self.storage) && !has(self.file) : has(self.storage) && has(self.file)"
                  retention:
                    description: |-
                      Deletes old releases, commits, audit rows and client addresses on a schedule. Only rows that a complete backup
                      holds are deleted. Default: nothing is ever deleted.
                    nullable: true
                    properties:
                      dryRun:
                        description: |-
                          If true, a purge deletes nothing, and only reports the rows and bytes that it would delete. A dry run also
                          starts as soon as these settings change. Default: false.
                        nullable: true
                        type: boolean
                      keepDays:
                        description: "A purge keeps the rows that were written within this many days. Default: 180."
                        format: int32
                        maximum: 36500
                        minimum: 0
                        nullable: true
                        type: integer
                      keepReleases:
                        description: "A purge keeps this many releases of each Apollo namespace, whatever their age. Default: 20."
                        format: int32
                        maximum: 100000
                        minimum: 2
                        nullable: true
                        type: integer
                      schedule:
                        description: "When a purge runs, as a cron expression in UTC. Default: `0 4 * * 0`, which is every Sunday at 04:00."
                        maxLength: 128
                        nullable: true
                        pattern: ^ *(@[a-z]+|[0-9A-Za-z*?,/#-]+( +[0-9A-Za-z*?,/#-]+){4}) *$
                        type: string
                    type: object
                  schemaPolicy:
                    description: |-
                      Who installs and upgrades the database schema. With Migrate, db-migrator does. With Review, db-migrator
                      publishes the SQL in a ConfigMap and waits for a DBA to run it. With Unmanaged, db-migrator checks only that the
                      login works and the database exists. Default: Migrate.
                    enum:
                    - Migrate
                    - Review
                    - Unmanaged
                    nullable: true
                    type: string
                  secretRef:
                    description: |-
                      The name of a Secret that holds the MySQL login in the keys `HOST`, `USER_NAME`, `PASSWORD` and optionally
                      `PORT` (default: 3306). When the Secret changes, a Job tests the new login before any Apollo pod receives it.
                      Set exactly one of this field and `mysqlEmbedded: true`.
                    maxLength: 253
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  tls:
                    description: |-
                      TLS settings for the connections to MySQL, from both Apollo's pods and db-migrator's Jobs. Default: TLS is used
                      if the server offers it, and the certificate is not verified.
                    nullable: true
                    properties:
                      caSecretRef:
                        description: |-
                          The Secret that holds the certificate authorities to trust for MySQL, in PEM format. The default key is
                          `ca.crt`. The mode VerifyCA requires this field. Without it, VerifyIdentity trusts the public authorities.
                        nullable: true
                        properties:
                          key:
                            description: The key in the Secret that holds the value. The description of the parent field gives the default key.
                            maxLength: 253
                            nullable: true
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: The name of the Secret, which must be in the same namespace as this resource.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                      mode:
                        description: |-
                          How strictly TLS to MySQL is required, as in MySQL's `ssl-mode`. Disabled uses no TLS. Preferred uses TLS if the
                          server offers it, and Required always does, but neither verifies the certificate. VerifyCA verifies the
                          certificate against `caSecretRef`, which it requires. VerifyIdentity also verifies that the certificate names
                          the host. Default: Preferred.
                        enum:
                        - Disabled
                        - Preferred
                        - Required
                        - VerifyCA
                        - VerifyIdentity
                        nullable: true
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: tls.caSecretRef is used only with tls.mode VerifyCA or VerifyIdentity; set one of those modes, or remove caSecretRef
                      rule: "!has(self.caSecretRef) || (has(self.mode) && self.mode in ['VerifyCA', 'VerifyIdentity'])"
                type: object
              mysqlEmbedded:
                description: |-
                  If true, db-migrator runs a MySQL server for this resource, as one pod with a volume. It is meant for demos. Set
                  exactly one of `mysqlEmbedded: true` and `mysql.secretRef`. Default: false.
                nullable: true
                type: boolean
              portal:
                description: |-
                  Settings for the portal's pods. The portal's Service and routes are set in `spec.http`, `spec.ingress` and
                  `spec.gateway`.
                nullable: true
                properties:
                  env:
                    description: Additional environment variables for Apollo's container, written as in a Kubernetes container.
                    items:
                      description: An environment variable of Apollo's container.
                      properties:
                        name:
                          description: The name of the environment variable.
                          maxLength: 253
                          pattern: ^[-._a-zA-Z][-._a-zA-Z0-9]*$
                          type: string
                        value:
                          description: |-
                            The value of the environment variable. Kubernetes expands `$(NAME)` in it, so write `$$` for a literal dollar
                            sign.
                          maxLength: 32768
                          nullable: true
                          type: string
                        valueFrom:
                          description: The source of the environment variable's value, such as a key of a Secret or a ConfigMap.
                          nullable: true
                          properties:
                            configMapKeyRef:
                              description: Selects a key of a ConfigMap.
                              properties:
                                key:
                                  description: The key to select.
                                  type: string
                                name:
                                  description: "Name of the referent. This field is effectively required, but due to backwards compatibility is allowed to be empty. Instances of this type with an empty value here are almost certainly wrong. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names"
                                  type: string
                                optional:
                                  description: Specify whether the ConfigMap or its key must be defined
                                  type: boolean
                              required:
                              - key
                              - name
                              type: object
                            fieldRef:
                              description: "Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`, spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs."
                              properties:
                                apiVersion:
                                  description: Version of the schema the FieldPath is written in terms of, defaults to "v1".
                                  type: string
                                fieldPath:
                                  description: Path of the field to select in the specified API version.
                                  type: string
                              required:
                              - fieldPath
                              type: object
                            resourceFieldRef:
                              description: "Selects a resource of the container: only resources limits and requests (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported."
                              properties:
                                containerName:
                                  description: "Container name: required for volumes, optional for env vars"
                                  type: string
                                divisor:
                                  description: Specifies the output format of the exposed resources, defaults to "1"
                                  nullable: true
                                  x-kubernetes-int-or-string: true
                                resource:
                                  description: "Required: resource to select"
                                  type: string
                              required:
                              - resource
                              type: object
                            secretKeyRef:
                              description: Selects a key of a secret in the pod's namespace
                              properties:
                                key:
                                  description: The key of the secret to select from.  Must be a valid secret key.
                                  type: string
                                name:
                                  description: "Name of the referent. This field is effectively required, but due to backwards compatibility is allowed to be empty. Instances of this type with an empty value here are almost certainly wrong. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names"
                                  type: string
                                optional:
                                  description: Specify whether the Secret or its key must be defined
                                  type: boolean
                              required:
                              - key
                              - name
                              type: object
                          type: object
                      required:
                      - name
                      type: object
                    maxItems: 256
                    nullable: true
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  image:
                    description: |-
                      The container image of this Apollo service. An image without a tag or digest is tagged with the version of
                      Apollo, and so follows upgrades. An image with a tag or digest must be changed together with `spec.version`.
                      Default: the official image, `apolloconfig/apollo-<service>`.
                    maxLength: 1024
                    nullable: true
                    pattern: ^[A-Za-z0-9\[][A-Za-z0-9._:/@+\[\]-]*$
                    type: string
                  imagePullPolicy:
                    description: "When the kubelet pulls the image of Apollo's container: Always, IfNotPresent or Never. Default: IfNotPresent."
                    enum:
                    - Always
                    - IfNotPresent
                    - Never
                    nullable: true
                    type: string
                  imagePullSecrets:
                    description: The Secrets that hold registry credentials for pulling the images of this service's pods.
                    items:
                      description: A reference to an object in the same namespace as the resource.
                      properties:
                        name:
                          description: The name of the referenced object, which must be in the same namespace as this resource.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 32
                    nullable: true
                    type: array
                  jvmOptions:
                    description: |-
                      Additional options for Apollo's JVM, separated by spaces. Quoting is not supported. An `-Xmx` option replaces
                      the heap size that the operator computes.
                    maxLength: 8192
                    nullable: true
                    type: string
                  nodeSelector:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    description: The labels that a node must have for this service's pods to be scheduled on it.
                    maxProperties: 64
                    nullable: true
                    type: object
                  podTemplate:
                    description: |-
                      A partial pod template that is merged over the generated one, as a strategic merge patch. Use it for anything
                      that has no field of its own, such as affinity, sidecars, volumes, probes and labels. Apollo's container is
                      named `apollo`.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  properties:
                    additionalProperties:
                      maxLength: 32768
                      type: string
                    description: |-
                      Apollo and Spring settings, by their documented property names. They take precedence over environment variables
                      and over the database's `ServerConfig` table. Values must be strings, as in a ConfigMap. Settings that the
                      operator manages itself are refused.
                    maxProperties: 256
                    nullable: true
                    type: object
                  resources:
                    description: |-
                      The resource requests and limits of Apollo's container. Setting this field replaces all the defaults. The JVM's
                      heap is sized from the memory limit, or from the memory request if there is no limit. Default: a request of 100m
                      CPU, and 1Gi of memory as both request and limit.
                    nullable: true
                    properties:
                      limits:
                        additionalProperties:
                          maxLength: 32
                          pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: "The most of each resource that the container may use, such as `memory: 1Gi`."
                        maxProperties: 16
                        nullable: true
                        type: object
                      requests:
                        additionalProperties:
                          maxLength: 32
                          pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: "The resources that are reserved for the container, such as `cpu: 500m` and `memory: 1Gi`."
                        maxProperties: 16
                        nullable: true
                        type: object
                    type: object
                  strategy:
                    description: |-
                      How this service's Deployment replaces its pods, written as in a Deployment. Default: a rolling update that adds
                      one pod at a time and leaves none unavailable.
                    nullable: true
                    properties:
                      rollingUpdate:
                        description: |-
                          How many pods a rolling update may add, and how many may be unavailable during it. Default: `maxSurge: 1` and
                          `maxUnavailable: 0`.
                        nullable: true
                        properties:
                          maxSurge:
                            description: |-
                              How many pods a rolling update may run above the desired count, as a number or as a percentage such as `25%`,
                              which is rounded up. It cannot be 0 if `maxUnavailable` is 0. Default: 1.
                            nullable: true
                            x-kubernetes-int-or-string: true
                          maxUnavailable:
                            description: |-
                              How many pods may be unavailable during a rolling update, as a number or as a percentage such as `25%`, which is
                              rounded down. It cannot be 0 if `maxSurge` is 0. Default: 0.
                            nullable: true
                            x-kubernetes-int-or-string: true
                        type: object
                      type:
                        description: "The type of the Deployment's strategy: RollingUpdate or Recreate. Default: RollingUpdate."
                        enum:
                        - RollingUpdate
                        - Recreate
                        nullable: true
                        type: string
                    type: object
                  timeZone:
                    description: |-
                      The time zone of Apollo's JVM, such as `UTC` or `Europe/Berlin`. Default: the time zone of the image, which is
                      Asia/Shanghai in the official images.
                    maxLength: 64
                    nullable: true
                    pattern: ^[A-Za-z][A-Za-z0-9_+:/-]*$
                    type: string
                  tolerations:
                    description: The node taints that this service's pods tolerate.
                    items:
                      description: The pod this Toleration is attached to tolerates any taint that matches the triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: Effect indicates the taint effect to match. Empty means match all taint effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: Key is the taint key that the toleration applies to. Empty means match all taint keys. If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                          type: string
                        operator:
                          description: Operator represents a key's relationship to the value. Valid operators are Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so that a pod can tolerate all taints of a particular category.
                          type: string
                        tolerationSeconds:
                          description: TolerationSeconds represents the period of time the toleration (which must be of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default, it is not set, which means tolerate the taint forever (do not evict). Zero and negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: Value is the taint value the toleration matches to. If the operator is Exists, the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    maxItems: 64
                    nullable: true
                    type: array
                type: object
              suspend:
                description: |-
                  If true, the controllers stop changing and repairing this resource's children and database, and scheduled
                  backups pause. Pods keep running, and a running Job finishes. Default: false.
                nullable: true
                type: boolean
              version:
                description: |-
                  The version of Apollo to run, such as `2.5.2`, from 1.9.0 to 2.5.x. A release line such as `"2.4"` means its
                  newest known patch release, which is then pinned in `status.version`. Changing the version upgrades the database
                  schema first and then the pods.
                x-kubernetes-preserve-unknown-fields: true
            required:
            - version
            type: object
            x-kubernetes-validations:
            - message: "the resource needs one database server, so set exactly one of mysqlEmbedded: true and mysql.secretRef"
              rule: (has(self.mysqlEmbedded) && self.mysqlEmbedded) != (has(self.mysql) && has(self.mysql.secretRef))
            - message: "mysql.embedded configures the embedded MySQL server, so it needs mysqlEmbedded: true"
              rule: "!has(self.mysql) || !has(self.mysql.embedded) || (has(self.mysqlEmbedded) && self.mysqlEmbedded)"
          status:
            default:
              observedGeneration: -1
            description: |-
              The observed state of an ApolloPortal. db-migrator writes `database` and the conditions about the database and its
              backups, and portal-operator writes the rest.
            properties:
              adminPasswordSecret:
                description: |-
                  The name of the Secret whose key `PASSWORD` holds the generated first password of the account `apollo`. It is
                  present only while that Secret exists.
                maxLength: 253
                nullable: true
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              conditions:
                description: |-
                  The conditions of the resource. `Ready` summarises its state. `Reconciling` is present while work is under way,
                  and `Stalled` while a person must act. `DatabaseReady` reports on the database.
                items:
                  description: One aspect of a resource's state, such as whether it is ready.
                  properties:
                    lastTransitionTime:
                      description: When the condition's `status` last changed. A new reason or message does not move this time.
                      format: date-time
                      nullable: true
                      type: string
                    message:
                      default: ""
                      description: Why the condition has this status, and what to do about it.
                      type: string
                    observedGeneration:
                      description: The `metadata.generation` of the resource when the controller set this condition.
                      format: int64
                      nullable: true
                      type: integer
                    reason:
                      default: ""
                      description: One word for why the condition has this status. Reasons keep their meaning, and any release may add new ones.
                      type: string
                    status:
                      description: "Whether the condition holds: True, False or Unknown."
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect of the resource that this condition describes, such as `Ready`.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              database:
                description: The state of the database, as db-migrator last observed it.
                nullable: true
                properties:
                  addressDigest:
                    description: |-
                      A digest of the IP addresses, the port and the name at which a Job last found the database. Two resources with
                      the same digest share a database, whatever its claims say. It is absent if the server is on a loopback address.
                    maxLength: 64
                    nullable: true
                    type: string
                  backup:
                    description: The last successful backup of this database, and when the next is due.
                    nullable: true
                    properties:
                      databaseId:
                        description: The id of the database that the last successful backup was taken from.
                        nullable: true
                        type: string
                      dueTime:
                        description: |-
                          The earliest scheduled time since which no backup has succeeded. It is in the past while a scheduled backup is
                          running or failing, and otherwise it equals `nextScheduleTime`.
                        format: date-time
                        nullable: true
                        type: string
                      lastBackup:
                        description: The name of the newest ApolloBackup of this database that succeeded.
                        nullable: true
                        type: string
                      lastSuccessTime:
                        description: The snapshot time of the last successful backup of this database.
                        format: date-time
                        nullable: true
                        type: string
                      nextScheduleTime:
                        description: When the next scheduled backup starts.
                        format: date-time
                        nullable: true
                        type: string
                      schedule:
                        description: The value of `mysql.backup.schedule` from which `nextScheduleTime` and `dueTime` were computed.
                        nullable: true
                        type: string
                    type: object
                  caseSensitiveNames:
                    description: |-
                      It is true if the database compares the names of apps, clusters and namespaces with case, which MySQL's default
                      collations do not. The config service's cache is told to do the same. It is absent until a Job has looked.
                    nullable: true
                    type: boolean
                  compatibleVersions:
                    description: |-
                      The range of Apollo release lines that can run on the database schema. It is absent under
                      `schemaPolicy: Unmanaged`.
                    nullable: true
                    properties:
                      max:
                        description: The newest release line of Apollo in the range, such as `2.5`.
                        type: string
                      min:
                        description: The oldest release line of Apollo in the range, such as `2.0`.
                        type: string
                    required:
                    - max
                    - min
                    type: object
                  compatibleVersionsFor:
                    description: The name of the connection Secret of the database on which `compatibleVersions` was found.
                    maxLength: 253
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  connectionSecret:
                    description: |-
                      The name of the connection Secret that Apollo's pods should use. It is an immutable Secret in which db-migrator
                      keeps the most recent MySQL address and login that a Job tested successfully.
                    nullable: true
                    type: string
                  id:
                    description: |-
                      The unique id of the database, which db-migrator stores in the database itself. To move to another database, set
                      `mysql.replaces` to this id.
                    nullable: true
                    type: string
                  idUsage:
                    description: The one of Apollo's tables that had used the largest share of its ids when a Job last looked.
                    nullable: true
                    properties:
                      percent:
                        default: 0
                        description: The percentage of its possible ids that the table has given out, rounded down.
                        format: int32
                        maximum: 100
                        minimum: 0
                        type: integer
                      table:
                        default: ""
                        description: The name of the table.
                        maxLength: 64
                        type: string
                    type: object
                  largestTables:
                    description: |-
                      The five largest of Apollo's tables that had 1 MiB or more when a Job last looked. The figures are the server's
                      estimates, and the bytes include the indexes.
                    items:
                      description: The size of a table, or of the part of it that a purge deleted.
                      properties:
                        bytes:
                          default: 0
                          description: The size of those rows, in bytes.
                          format: int64
                          type: integer
                        rows:
                          default: 0
                          description: The number of rows.
                          format: int64
                          type: integer
                        table:
                          default: ""
                          description: The name of the table.
                          maxLength: 64
                          type: string
                      type: object
                    maxItems: 16
                    nullable: true
                    type: array
                  lastJob:
                    description: The most recent Job that checked or migrated the database and has ended, with its result.
                    nullable: true
                    properties:
                      durationSeconds:
                        default: 0
                        description: How long the Job ran, in seconds.
                        format: int64
                        type: integer
                      finishedAt:
                        default: ""
                        description: When db-migrator recorded the end of the Job, in RFC 3339 format.
                        type: string
                      inspectionFailed:
                        description: |-
                          It is true if the Job was a routine inspection that failed while Apollo's pods were ready. The cause is then in
                          `database.warnings`.
                        nullable: true
                        type: boolean
                      message:
                        description: An explanation of the Job's `reason`, and what to do about it.
                        nullable: true
                        type: string
                      name:
                        default: ""
                        description: The name of the Job. Read its log with `kubectl logs job/<name>`.
                        type: string
                      reason:
                        description: |-
                          The reason why the Job failed or left work unfinished, in which case db-migrator runs another Job. It is absent
                          if the Job finished all its work.
                        nullable: true
                        type: string
                      settings:
                        default: ""
                        description: A digest of the other settings that the Job ran with. When they change, a Job that failed is retried at once.
                        type: string
                      sinceGeneration:
                        description: The `metadata.generation` of the resource since which Jobs have run with this `subject` and these `settings`.
                        format: int64
                        nullable: true
                        type: integer
                      subject:
                        default: ""
                        description: |-
                          A digest of what the Job's result applies to: mainly the connection, the release line and the schema policy.
                          When the digest of the current spec differs, db-migrator runs a new Job.
                        type: string
                      unfinishedSince:
                        description: |-
                          When Jobs first ended with this `reason`. The delay between retries grows with the time since then, from 3
                          seconds to 5 minutes.
                        nullable: true
                        type: string
                      unreadySince:
                        description: |-
                          The value that `serving.unreadySince` had when the Job was started. When that field gets another value,
                          db-migrator checks the database at once.
                        format: date-time
                        maxLength: 64
                        nullable: true
                        type: string
                      usable:
                        description: |-
                          Whether the Job found that the requested version of Apollo can use the database. It is absent if the Job could
                          not decide that yet. A Job that only inspects the database leaves it unchanged, and reports a fault in `outage`.
                        nullable: true
                        type: boolean
                    type: object
                  lastRestore:
                    description: The last restore that filled a database for this resource.
                    nullable: true
                    properties:
                      databaseId:
                        description: The id of the database that was filled. The resource uses that database while this equals `database.id`.
                        maxLength: 64
                        nullable: true
                        type: string
                      file:
                        default: ""
                        description: The name of the file that was restored.
                        maxLength: 1024
                        type: string
                      snapshotTime:
                        description: When the backup in that file was taken. It is absent for a dump that db-migrator did not make.
                        format: date-time
                        maxLength: 64
                        nullable: true
                        type: string
                      unverified:
                        description: What could not be verified about the file. It is absent if the file was shown to be complete.
                        maxLength: 1024
                        nullable: true
                        type: string
                    type: object
                  leftOut:
                    description: |-
                      The parts of Apollo's schema that this database lacks, such as a unique key that a partitioned table cannot take,
                      or a change that `mysql.blockingChanges` holds back. Apollo runs without them.
                      Each entry is a sentence that names the part and the consequence.
                    items:
                      maxLength: 1024
                      type: string
                    maxItems: 16
                    nullable: true
                    type: array
                  loginsVersion:
                    description: |-
                      The release line of the portal pods that stored the current login sessions in the database. Another line may be
                      unable to decode those sessions, so db-migrator clears them when the portal's line changes.
                    nullable: true
                    type: string
                  observedGeneration:
                    description: The `metadata.generation` of the resource that db-migrator last reconciled.
                    format: int64
                    nullable: true
                    type: integer
                  otherClaims:
                    description: |-
                      The other resources of this cluster that had a claim in the database when a Job last looked, each as
                      `<namespace>/<name>`. They tell a shared database from a copy of its files, which has the same id.
                    items:
                      maxLength: 512
                      type: string
                    maxItems: 100
                    nullable: true
                    type: array
                  outage:
                    description: The fault that keeps Apollo from the database in use. It is absent once a Job has reached that database again.
                    nullable: true
                    properties:
                      message:
                        description: The fault, and what to do about it.
                        maxLength: 4096
                        type: string
                      reason:
                        description: One word for the fault, such as `DatabaseUnreachable`.
                        maxLength: 128
                        type: string
                      since:
                        description: When a Job first found the database unusable.
                        format: date-time
                        maxLength: 64
                        type: string
                    required:
                    - message
                    - reason
                    - since
                    type: object
                  pendingContract:
                    description: |-
                      The state of the contract, while it has not finished. The contract is the last phase of an upgrade, and makes
                      the schema changes that older Apollo servers cannot run with.
                    nullable: true
                    properties:
                      announced:
                        default: false
                        description: Whether db-migrator has already raised `compatibleVersions.min` in preparation for the contract.
                        type: boolean
                      min:
                        default: ""
                        description: The oldest release line of Apollo that can run on the schema after the contract.
                        type: string
                      shared:
                        default: false
                        description: |-
                          Whether Apollo servers that db-migrator cannot see may use the database, because db-migrator did not install it
                          or several resources use it. If true, the contract waits for `mysql.contract: Auto`.
                        type: boolean
                    type: object
                  reportConfigMap:
                    description: |-
                      The name of the ConfigMap that holds the SQL for a DBA to run, or the full list of the problems that block a
                      migration.
                    nullable: true
                    type: string
                  requestedConnectionSecret:
                    description: |-
                      The name of the connection Secret that the spec asks for at `database.observedGeneration`. It differs from
                      `compatibleVersionsFor` while db-migrator is testing another login, or is moving or restoring to another
                      database.
                    maxLength: 253
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  retention:
                    description: When the next purge of old history is due, and what the last one deleted. It is present with `mysql.retention`.
                    nullable: true
                    properties:
                      dueTime:
                        description: When the next purge is due. It is in the past while that purge waits, runs or fails.
                        format: date-time
                        maxLength: 64
                        nullable: true
                        type: string
                      lastPurge:
                        description: The last purge or dry run that succeeded.
                        nullable: true
                        properties:
                          backupFile:
                            description: The backup file that holds the deleted rows. It is absent after a dry run that had no backup.
                            maxLength: 1024
                            nullable: true
                            type: string
                          dryRun:
                            default: false
                            description: Whether the purge was a dry run, which deletes nothing.
                            type: boolean
                          finishedAt:
                            description: When db-migrator recorded the end of the purge.
                            format: date-time
                            maxLength: 64
                            nullable: true
                            type: string
                          keepDays:
                            default: 0
                            description: The value of `keepDays` that the purge ran with.
                            format: int64
                            type: integer
                          keepReleases:
                            default: 0
                            description: The value of `keepReleases` that the purge ran with.
                            format: int64
                            type: integer
                          tables:
                            default: []
                            description: What was deleted from each table, or would have been in a dry run. Tables that lost nothing are not listed.
                            items:
                              description: The size of a table, or of the part of it that a purge deleted.
                              properties:
                                bytes:
                                  default: 0
                                  description: The size of those rows, in bytes.
                                  format: int64
                                  type: integer
                                rows:
                                  default: 0
                                  description: The number of rows.
                                  format: int64
                                  type: integer
                                table:
                                  default: ""
                                  description: The name of the table.
                                  maxLength: 64
                                  type: string
                              type: object
                            maxItems: 32
                            type: array
                        type: object
                      schedule:
                        description: The schedule from which `dueTime` was worked out.
                        maxLength: 128
                        nullable: true
                        type: string
                    type: object
                  rivalClaims:
                    description: |-
                      The other environments of this cluster that had claimed the requested database when a Job tried it. This resource
                      gets the database once all of them have left it or handed it over.
                    nullable: true
                    properties:
                      databaseId:
                        default: ""
                        description: The id of the database that the environments have claimed.
                        maxLength: 64
                        type: string
                      environments:
                        default: []
                        description: The environments that have claimed the database, each as `<namespace>/<name>`.
                        items:
                          maxLength: 512
                          type: string
                        maxItems: 1000
                        type: array
                    type: object
                  schemaVersion:
                    description: The release line of Apollo, such as `2.5`, that the database schema belongs to.
                    nullable: true
                    type: string
                  staleLoginsBefore:
                    description: |-
                      When db-migrator confirmed the schema for another release line than `loginsVersion`. The login sessions from
                      before this time are those that it has yet to clear.
                    format: date-time
                    maxLength: 64
                    nullable: true
                    type: string
                  upgradedWithoutBackup:
                    description: The release line, such as `2.5`, for which db-migrator changed the schema while no backup storage was configured.
                    maxLength: 16
                    nullable: true
                    pattern: ^[0-9]+\.[0-9]+$
                    type: string
                  warnings:
                    description: |-
                      The risks that the last Job found in the database, such as a table that is running out of ids. None of them
                      stops Apollo today. Each entry names one risk and its remedy.
                    items:
                      maxLength: 1024
                      type: string
                    maxItems: 16
                    nullable: true
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              environments:
                description: |-
                  The state of every environment that this portal names or is joined to, including those that the portal cannot
                  list.
                items:
                  description: The state of one of a portal's environments.
                  properties:
                    env:
                      description: |-
                        The name by which Apollo knows the environment, such as PRO. It is absent while the ApolloEnvironment is not
                        found or does not grant the reference.
                      nullable: true
                      type: string
                    listed:
                      default: false
                      description: Whether the environment is in the list of environments that the portal's pods are given.
                      type: boolean
                    metaServerUrl:
                      description: The address of the meta server that the portal asks for this environment's admin service.
                      nullable: true
                      type: string
                    name:
                      description: The `metadata.name` of the ApolloEnvironment. It is absent for an external environment.
                      nullable: true
                      type: string
                    namespace:
                      description: The namespace of the ApolloEnvironment. It is absent for an external environment.
                      nullable: true
                      type: string
                    reason:
                      description: |-
                        `Resolved` if the environment has no problem, and otherwise the reason for its problem. The message of the
                        condition `EnvironmentsResolved` says what to do.
                      nullable: true
                      type: string
                    tokenRevision:
                      description: |-
                        The revision of the admin token that the portal's pods send to this environment. During a rotation, it changes
                        only when every portal pod has the new token.
                      nullable: true
                      type: string
                  type: object
                nullable: true
                type: array
              lastAccepted:
                description: |-
                  What portal-operator last accepted of the spec. While the spec cannot be applied, as under `InvalidSpec`,
                  children are repaired from this record.
                nullable: true
                properties:
                  images:
                    additionalProperties:
                      maxLength: 1024
                      pattern: ^[A-Za-z0-9\[][A-Za-z0-9._:/@+\[\]-]*$
                      type: string
                    description: |-
                      The images that the spec named when `status.version` was accepted, by component: `config`, `admin` or `portal`.
                      A component that runs the default image has no entry. An `Apollo` does not have this field.
                    maxProperties: 8
                    nullable: true
                    type: object
                  partlyAppliedSpec:
                    description: |-
                      A later valid spec, as a JSON object, that some children have taken while the API server refused another child.
                      It is absent once a spec has been applied in full.
                    maxLength: 131072
                    nullable: true
                    pattern: ^\{
                    type: string
                  spec:
                    description: |-
                      The last spec that the operator applied in full, as a JSON object. It is absent if that spec is larger than
                      128 KiB.
                    maxLength: 131072
                    nullable: true
                    pattern: ^\{
                    type: string
                type: object
              observedGeneration:
                description: |-
                  The `metadata.generation` that env-operator or portal-operator last reconciled. It is -1 until the operator has
                  seen the resource.
                format: int64
                nullable: true
                type: integer
              oidcRedirectUrl:
                description: The redirect URL to register with the OpenID Connect provider. It is present only when `auth.oidc` is set.
                nullable: true
                type: string
              readyReplicas:
                description: The number of portal pods that are ready.
                format: int64
                nullable: true
                type: integer
              replicas:
                description: The number of portal pods that exist.
                format: int64
                nullable: true
                type: integer
              requestedVersion:
                description: |-
                  The value of `spec.version` for which `status.version` was chosen. While `spec.version` still has this value,
                  the patch release stays pinned, even if a newer operator knows a newer one.
                nullable: true
                type: string
              selector:
                description: The label selector of the portal's pods. Autoscalers read it through the scale subresource.
                nullable: true
                type: string
              serving:
                description: |-
                  The versions of Apollo and the database connections that the pods still use, including terminating pods.
                  db-migrator reads this to learn when the older ones are no longer needed.
                nullable: true
                properties:
                  connectionSecrets:
                    description: |-
                      The names of the connection Secrets that the pods use or may still be started with. The list also has the Secret
                      that `database.connectionSecret` named when the operator wrote it.
                    items:
                      type: string
                    nullable: true
                    type: array
                  min:
                    description: |-
                      The value of `database.compatibleVersions.min` that the operator has seen. By repeating it here, the operator
                      promises to move no pod to an older release line. db-migrator waits for this before it runs the contract, which
                      is the last phase of an upgrade.
                    nullable: true
                    type: string
                  sessionCookie:
                    description: |-
                      The name of a portal's login cookie. It is `SESSION` at first, and portal-operator renames it whenever the portal
                      changes its release line. It is absent if the spec sets the name.
                    maxLength: 64
                    nullable: true
                    pattern: ^SESSION[0-9_]*$
                    type: string
                  unreadySince:
                    description: |-
                      When one of the servers lost its last ready pod. It is absent while every server has one. An outage of MySQL
                      has this effect on the admin service and on the portal, so db-migrator then checks the database. In an
                      environment with no admin pod, it is also set while the config service fails its health check.
                    format: date-time
                    maxLength: 64
                    nullable: true
                    type: string
                  versions:
                    description: The versions of Apollo that the pods run or may still be started with, oldest first.
                    items:
                      type: string
                    nullable: true
                    type: array
                type: object
              url:
                description: The address at which users reach the portal.
                nullable: true
                type: string
              version:
                description: The version of Apollo that the pods run, or are being rolled to.
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: ApolloPortal
        type: object
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.count
        statusReplicasPath: .status.replicas
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
  name: apollos.k8s.apolloconfig.com
spec:
  group: k8s.apolloconfig.com
  names:
    categories:
    - apollo
    kind: Apollo
    plural: apollos
    singular: apollo
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.url
      name: URL
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: An Apollo runs a complete installation of Apollo for demos. It creates an ApolloEnvironment and an ApolloPortal, both named <name>-demo, which share one embedded MySQL server.
        properties:
          spec:
            description: |-
              The desired state of an all-in-one Apollo: its version, the name of its environment, its number of pods, and the
              address of its portal.
            properties:
              count:
                description: |-
                  The number of pods that each of the config service, the admin service and the portal runs. If it is unset, each
                  Deployment starts with 1 pod and the operators leave the number alone, so that autoscalers can manage it.
                format: int32
                maximum: 1000
                minimum: 0
                nullable: true
                type: integer
              env:
                default: DEV
                description: |-
                  The name by which Apollo knows the environment, such as DEV or PRO. The name cannot change after the resource is
                  created. Default: DEV.
                maxLength: 64
                pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
                type: string
                x-kubernetes-validations:
                - message: spec.env cannot change after creation; create another resource to run another environment
                  rule: self.upperAscii() == oldSelf.upperAscii() || (self.upperAscii() in ['PRO', 'PROD'] && oldSelf.upperAscii() in ['PRO', 'PROD']) || (self.upperAscii() in ['FAT', 'FWS'] && oldSelf.upperAscii() in ['FAT', 'FWS'])
              gateway:
                description: "A Gateway API HTTPRoute for the portal. It may be set beside `ingress` during a move. Default: no HTTPRoute."
                nullable: true
                properties:
                  hostnames:
                    description: |-
                      The DNS names that the HTTPRoute serves. A name may start with the wildcard `*.`. The first that is not a
                      wildcard becomes the advertised address, unless there is an Ingress or `http.advertisedUrl`. Default: the host
                      names of the Gateways' listeners.
                    items:
                      maxLength: 253
                      pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    maxItems: 16
                    nullable: true
                    type: array
                  metadata:
                    description: Labels and annotations to add to the HTTPRoute.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 65536
                          type: string
                        description: Annotations to add to the object.
                        maxProperties: 128
                        nullable: true
                        type: object
                      labels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                        description: Labels to add to the object. They cannot replace the labels that the operator sets.
                        maxProperties: 64
                        nullable: true
                        type: object
                    type: object
                  parentRefs:
                    description: The Gateways that the HTTPRoute attaches to. Each must allow routes from this resource's namespace.
                    items:
                      description: A Gateway that an HTTPRoute attaches to, and optionally which of its listeners.
                      properties:
                        name:
                          description: The name of the Gateway.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        namespace:
                          description: "The namespace of the Gateway. Default: this resource's namespace."
                          maxLength: 63
                          nullable: true
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        sectionName:
                          description: "The name of the one listener of the Gateway that the route attaches to. Default: every listener that allows it."
                          maxLength: 253
                          nullable: true
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 32
                    minItems: 1
                    type: array
                required:
                - parentRefs
                type: object
              http:
                description: The portal's Service, its context path, and the address at which users reach it.
                nullable: true
                properties:
                  advertisedUrl:
                    description: |-
                      The URL at which callers are told to reach this service, including the context path. Default: the address of the
                      Ingress if there is one, else that of the HTTPRoute, else that of the Service's load balancer, else the
                      Service's DNS name inside the cluster.
                    maxLength: 1024
                    nullable: true
                    pattern: ^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~-]+)*/*$
                    type: string
                  contextPath:
                    description: |-
                      The URL path under which the server serves everything, such as `/apollo`. The probes, the routes and the
                      addresses in status follow it. Default: the root path.
                    maxLength: 256
                    nullable: true
                    pattern: ^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*/?$
                    type: string
                  service:
                    description: "Settings for the Kubernetes Service in front of the pods. Default: a ClusterIP Service on Apollo's own port."
                    nullable: true
                    properties:
                      metadata:
                        description: Labels and annotations to add to the Service.
                        nullable: true
                        properties:
                          annotations:
                            additionalProperties:
                              maxLength: 65536
                              type: string
                            description: Annotations to add to the object.
                            maxProperties: 128
                            nullable: true
                            type: object
                          labels:
                            additionalProperties:
                              maxLength: 63
                              type: string
                            description: Labels to add to the object. They cannot replace the labels that the operator sets.
                            maxProperties: 64
                            nullable: true
                            type: object
                        type: object
                      spec:
                        description: The fields of the Service's spec that you may set. Each has the same meaning as in a Kubernetes Service.
                        nullable: true
                        properties:
                          allocateLoadBalancerNodePorts:
                            description: "Whether a Service of type LoadBalancer also gets node ports. Default: true."
                            nullable: true
                            type: boolean
                          externalTrafficPolicy:
                            description: |-
                              Where the Service routes traffic from outside the cluster: Cluster for any pod, or Local for pods on the node
                              that received it. Default: Cluster.
                            enum:
                            - Cluster
                            - Local
                            nullable: true
                            type: string
                          internalTrafficPolicy:
                            description: |-
                              Where the Service routes traffic from inside the cluster: Cluster for any pod, or Local for pods on the caller's
                              node. Default: Cluster.
                            enum:
                            - Cluster
                            - Local
                            nullable: true
                            type: string
                          ipFamilies:
                            description: |-
                              The IP families of the Service, with the primary one first: IPv4, IPv6 or both. Default: Kubernetes chooses
                              them.
                            items:
                              enum:
                              - IPv4
                              - IPv6
                              type: string
                            maxItems: 2
                            nullable: true
                            type: array
                          ipFamilyPolicy:
                            description: |-
                              Whether the Service has one IP family or both: SingleStack, PreferDualStack or RequireDualStack. Default:
                              SingleStack, or RequireDualStack if `ipFamilies` lists both.
                            enum:
                            - SingleStack
                            - PreferDualStack
                            - RequireDualStack
                            nullable: true
                            type: string
                          loadBalancerClass:
                            description: |-
                              The load balancer implementation that a Service of type LoadBalancer uses. Default: the cluster's default
                              implementation.
                            maxLength: 317
                            nullable: true
                            type: string
                          loadBalancerIP:
                            description: "The IP address to request for a Service of type LoadBalancer. Default: the load balancer chooses one."
                            maxLength: 45
                            nullable: true
                            type: string
                          loadBalancerSourceRanges:
                            description: "The CIDR ranges from which the Service's load balancer accepts connections. Default: all addresses."
                            items:
                              maxLength: 49
                              type: string
                            maxItems: 256
                            nullable: true
                            type: array
                          ports:
                            description: |-
                              The ports of the Service. The first port is used in addresses and by routes. Default: one port named
                              `http`, which is 8080 for the config service, 8090 for the admin service and 8070 for the portal.
                            items:
                              description: One port of the Kubernetes Service of an Apollo service.
                              properties:
                                appProtocol:
                                  description: The application protocol of this Service port, as a hint to proxies and service meshes.
                                  maxLength: 317
                                  nullable: true
                                  type: string
                                name:
                                  description: "The name of this Service port. Default: `http` for the first port, and `port-<number>` for the others."
                                  maxLength: 63
                                  nullable: true
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                  type: string
                                nodePort:
                                  description: "The port that a NodePort or LoadBalancer Service opens on each node. Default: Kubernetes chooses one."
                                  format: int32
                                  maximum: 65535
                                  minimum: 1
                                  nullable: true
                                  type: integer
                                port:
                                  description: The port number that the Service listens on.
                                  format: int32
                                  maximum: 65535
                                  minimum: 1
                                  type: integer
                                protocol:
                                  description: "The IP protocol of this Service port: TCP, UDP or SCTP. Default: TCP."
                                  enum:
                                  - TCP
                                  - UDP
                                  - SCTP
                                  nullable: true
                                  type: string
                                targetPort:
                                  description: |-
                                    The number or name of the pod's port that this Service port forwards to. Set it to route through a sidecar.
                                    Default: the port of Apollo's container.
                                  nullable: true
                                  x-kubernetes-int-or-string: true
                              required:
                              - port
                              type: object
                            maxItems: 16
                            minItems: 1
                            nullable: true
                            type: array
                          sessionAffinity:
                            description: "Whether the Service sends each client to the same pod: None or ClientIP. Default: None."
                            enum:
                            - None
                            - ClientIP
                            nullable: true
                            type: string
                          sessionAffinityConfig:
                            description: How long the Service keeps sending a client to the same pod when `sessionAffinity` is ClientIP.
                            nullable: true
                            properties:
                              clientIP:
                                description: clientIP contains the configurations of Client IP based session affinity.
                                properties:
                                  timeoutSeconds:
                                    description: timeoutSeconds specifies the seconds of ClientIP type session sticky time. The value must be >0 && <=86400(for 1 day) if ServiceAffinity == "ClientIP". Default value is 10800(for 3 hours).
                                    format: int32
                                    type: integer
                                type: object
                            type: object
                          trafficDistribution:
                            description: "The Service's preference for routing traffic to nearby pods, such as PreferClose. Default: no preference."
                            maxLength: 63
                            nullable: true
                            type: string
                          type:
                            description: |-
                              The type of the Service: ClusterIP, NodePort or LoadBalancer. With NodePort, also set `advertisedUrl`, because
                              the operator cannot know a node's address. Default: ClusterIP.
                            enum:
                            - ClusterIP
                            - NodePort
                            - LoadBalancer
                            nullable: true
                            type: string
                        type: object
                    type: object
                type: object
              ingress:
                description: "An Ingress for the portal. Default: no Ingress."
                nullable: true
                properties:
                  enabled:
                    description: |-
                      Whether the operator creates the Ingress. Setting it to false deletes the Ingress and keeps these settings in
                      the spec. Default: true.
                    nullable: true
                    type: boolean
                  hosts:
                    description: |-
                      The hosts that the Ingress serves. An enabled Ingress needs at least one. Unless `http.advertisedUrl` is set,
                      the first host that is not a wildcard and that serves the whole context path becomes the advertised address.
                    items:
                      description: One host that an Ingress serves.
                      properties:
                        host:
                          description: The DNS name that the Ingress serves, such as `apollo.example.com`. It may start with the wildcard `*.`.
                          maxLength: 253
                          pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        path:
                          description: |-
                            The path prefixes that the Ingress routes to the Service for this host. Paths are never rewritten. Default: the
                            context path.
                          items:
                            maxLength: 512
                            minLength: 1
                            pattern: ^(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*/?$
                            type: string
                          maxItems: 64
                          nullable: true
                          type: array
                      required:
                      - host
                      type: object
                    maxItems: 64
                    nullable: true
                    type: array
                  ingressClassName:
                    description: "The name of the IngressClass of the Ingress. Default: the cluster's default IngressClass."
                    maxLength: 253
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  metadata:
                    description: Labels and annotations to add to the Ingress.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 65536
                          type: string
                        description: Annotations to add to the object.
                        maxProperties: 128
                        nullable: true
                        type: object
                      labels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                        description: Labels to add to the object. They cannot replace the labels that the operator sets.
                        maxProperties: 64
                        nullable: true
                        type: object
                    type: object
                  tls:
                    description: The TLS certificates of the Ingress. A host that one of these entries covers is advertised with `https`.
                    items:
                      description: One TLS certificate of an Ingress.
                      properties:
                        hosts:
                          description: "The host names that this certificate covers. Default: all the hosts of the Ingress."
                          items:
                            maxLength: 253
                            pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          maxItems: 64
                          nullable: true
                          type: array
                        secretName:
                          description: |-
                            The name of the Secret that holds the TLS certificate and its key. Default: the ingress controller's own
                            certificate.
                          maxLength: 253
                          nullable: true
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      type: object
                    maxItems: 64
                    nullable: true
                    type: array
                type: object
                x-kubernetes-validations:
                - message: "an enabled ingress needs at least one entry in hosts; add a host, or set enabled: false"
                  rule: (has(self.enabled) && !self.enabled) || (has(self.hosts) && size(self.hosts) > 0)
              version:
                description: |-
                  The version of Apollo to run, such as `2.5.2`, from 1.9.0 to 2.5.x. A release line such as `"2.4"` means its
                  newest known patch release. Changing the version upgrades the environment first and then the portal.
                x-kubernetes-preserve-unknown-fields: true
            required:
            - version
            type: object
          status:
            default:
              observedGeneration: -1
            description: The observed state of an all-in-one Apollo, which portal-operator gathers from its environment and its portal.
            properties:
              adminPasswordSecret:
                description: |-
                  The name of the Secret whose key `PASSWORD` holds the first password of the portal's account `apollo`. It is
                  present only while that Secret exists. Otherwise the condition `FirstPasswordMissing` says how to get a new one.
                nullable: true
                type: string
              conditions:
                description: |-
                  The combined conditions of the environment and the portal. `Ready` is true when both are ready. Otherwise
                  `Reconciling` means that work is under way, and `Stalled` means that a person must act.
                items:
                  description: One aspect of a resource's state, such as whether it is ready.
                  properties:
                    lastTransitionTime:
                      description: When the condition's `status` last changed. A new reason or message does not move this time.
                      format: date-time
                      nullable: true
                      type: string
                    message:
                      default: ""
                      description: Why the condition has this status, and what to do about it.
                      type: string
                    observedGeneration:
                      description: The `metadata.generation` of the resource when the controller set this condition.
                      format: int64
                      nullable: true
                      type: integer
                    reason:
                      default: ""
                      description: One word for why the condition has this status. Reasons keep their meaning, and any release may add new ones.
                      type: string
                    status:
                      description: "Whether the condition holds: True, False or Unknown."
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect of the resource that this condition describes, such as `Ready`.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              lastAccepted:
                description: |-
                  What portal-operator last accepted of the spec. While the spec cannot be applied, as under `InvalidSpec`,
                  children are repaired from this record.
                nullable: true
                properties:
                  images:
                    additionalProperties:
                      maxLength: 1024
                      pattern: ^[A-Za-z0-9\[][A-Za-z0-9._:/@+\[\]-]*$
                      type: string
                    description: |-
                      The images that the spec named when `status.version` was accepted, by component: `config`, `admin` or `portal`.
                      A component that runs the default image has no entry. An `Apollo` does not have this field.
                    maxProperties: 8
                    nullable: true
                    type: object
                  partlyAppliedSpec:
                    description: |-
                      A later valid spec, as a JSON object, that some children have taken while the API server refused another child.
                      It is absent once a spec has been applied in full.
                    maxLength: 131072
                    nullable: true
                    pattern: ^\{
                    type: string
                  spec:
                    description: |-
                      The last spec that the operator applied in full, as a JSON object. It is absent if that spec is larger than
                      128 KiB.
                    maxLength: 131072
                    nullable: true
                    pattern: ^\{
                    type: string
                type: object
              metaServerUrl:
                description: |-
                  The address of the environment's meta server inside the cluster. Give it to clients in the cluster as
                  `APOLLO_META`.
                nullable: true
                type: string
              observedGeneration:
                description: |-
                  The `metadata.generation` that portal-operator last reconciled. It is -1 until portal-operator has seen the
                  resource.
                format: int64
                nullable: true
                type: integer
              url:
                description: The address at which users reach the portal.
                nullable: true
                type: string
              version:
                description: |-
                  The version of Apollo that the portal runs or is being rolled to. In an upgrade, the portal is the last service
                  to change.
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: Apollo
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
  name: apollobackups.k8s.apolloconfig.com
spec:
  group: k8s.apolloconfig.com
  names:
    categories:
    - apollo
    kind: ApolloBackup
    plural: apollobackups
    singular: apollobackup
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.source.name
      name: Source
      type: string
    - jsonPath: .spec.source.kind
      name: Kind
      type: string
    - jsonPath: .status.trigger
      name: Trigger
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.schemaVersion
      name: Schema
      type: string
    - jsonPath: .status.size
      name: Bytes
      type: integer
    - jsonPath: .status.file
      name: File
      priority: 1
      type: string
    - jsonPath: .status.databaseId
      name: Database
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: An ApolloBackup takes one backup of the database of an ApolloEnvironment or an ApolloPortal, and stores it as a file on a volume or in S3. Deleting the ApolloBackup does not delete the file. One that is created again with its annotations finds that file, and one that is created without them takes a new backup.
        properties:
          spec:
            description: |-
              The desired state of an ApolloBackup: which database to back up, and where to store the file. The spec cannot change
              once the backup is complete.
            properties:
              source:
                description: |-
                  The ApolloEnvironment or ApolloPortal whose database is backed up. It must be in the same namespace as the
                  backup, and it cannot change after the backup is created.
                properties:
                  kind:
                    description: "The kind of the resource to back up: ApolloEnvironment or ApolloPortal."
                    enum:
                    - ApolloEnvironment
                    - ApolloPortal
                    type: string
                  name:
                    description: The `metadata.name` of the resource to back up.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                required:
                - kind
                - name
                type: object
                x-kubernetes-validations:
                - message: the source of a backup cannot change; create another ApolloBackup instead
                  rule: self == oldSelf
              storage:
                description: "The volume or S3 bucket in which to store the backup file. Default: the source's `mysql.backup.storage`."
                nullable: true
                properties:
                  persistentVolumeClaim:
                    description: The PersistentVolumeClaim that holds the backup files. Set exactly one of this field and `s3`.
                    nullable: true
                    properties:
                      claimName:
                        description: The name of a PersistentVolumeClaim in the same namespace as this resource. You must create the claim yourself.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    required:
                    - claimName
                    type: object
                  s3:
                    description: |-
                      The bucket that holds the backup files, on Amazon S3 or on an S3-compatible server. Set exactly one of this
                      field and `persistentVolumeClaim`.
                    nullable: true
                    properties:
                      bucket:
                        description: The name of the S3 bucket. The bucket must already exist.
                        maxLength: 255
                        pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                        type: string
                      caSecretRef:
                        description: |-
                          The Secret that holds certificate authorities to trust for the S3 server, in PEM format. They are trusted in
                          addition to the public authorities. The default key is `ca.crt`.
                        nullable: true
                        properties:
                          key:
                            description: The key in the Secret that holds the value. The description of the parent field gives the default key.
                            maxLength: 253
                            nullable: true
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: The name of the Secret, which must be in the same namespace as this resource.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                      credentialsSecretRef:
                        description: |-
                          The Secret that holds the S3 access key, in the keys `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and optionally
                          `AWS_SESSION_TOKEN`. Default: the identity of the Job's pod is used. Choose the pod's service account in
                          `mysql.job.podTemplate`.
                        nullable: true
                        properties:
                          name:
                            description: The name of the referenced object, which must be in the same namespace as this resource.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                      endpoint:
                        description: "The URL of the S3 server, without the bucket's name. Default: Amazon's endpoint for the region."
                        maxLength: 1024
                        nullable: true
                        pattern: ^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~-]+)*/*$
                        type: string
                      prefix:
                        description: "The folder within the bucket that holds the backup files, such as `apollo/pro`. Default: the root of the bucket."
                        maxLength: 512
                        nullable: true
                        pattern: ^/?([A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*(/[A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*)*/?)?$
                        type: string
                      region:
                        description: |-
                          The region of the S3 bucket. Default: the variable `AWS_REGION` of the Job's pod, or `us-east-1` if that is
                          unset.
                        maxLength: 64
                        nullable: true
                        pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
                        type: string
                      virtualHostedStyle:
                        description: |-
                          If true, requests name the bucket in the host name instead of in the path, which some S3 providers require.
                          Default: false.
                        nullable: true
                        type: boolean
                    required:
                    - bucket
                    type: object
                type: object
                x-kubernetes-validations:
                - message: a backup storage must set exactly one of persistentVolumeClaim and s3
                  rule: has(self.persistentVolumeClaim) != has(self.s3)
            required:
            - source
            type: object
          status:
            default:
              observedGeneration: -1
            description: The observed state of an ApolloBackup, which db-migrator writes.
            properties:
              claimUid:
                description: |-
                  The uid of the PersistentVolumeClaim on which the file was last seen. If the claim is created again, db-migrator
                  checks that the new one has the file.
                maxLength: 128
                nullable: true
                type: string
              conditions:
                description: |-
                  The conditions of the backup. `Ready` is true once the backup file is complete. Until then, `Reconciling` means
                  that work is under way, and `Stalled` means that a person must act.
                items:
                  description: One aspect of a resource's state, such as whether it is ready.
                  properties:
                    lastTransitionTime:
                      description: When the condition's `status` last changed. A new reason or message does not move this time.
                      format: date-time
                      nullable: true
                      type: string
                    message:
                      default: ""
                      description: Why the condition has this status, and what to do about it.
                      type: string
                    observedGeneration:
                      description: The `metadata.generation` of the resource when the controller set this condition.
                      format: int64
                      nullable: true
                      type: integer
                    reason:
                      default: ""
                      description: One word for why the condition has this status. Reasons keep their meaning, and any release may add new ones.
                      type: string
                    status:
                      description: "Whether the condition holds: True, False or Unknown."
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect of the resource that this condition describes, such as `Ready`.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              databaseId:
                description: |-
                  The id of the database that was backed up, as in the source's `status.database.id`. For a database without an
                  id, it is `at-` and a digest of the database's address.
                nullable: true
                type: string
              env:
                description: |-
                  The name of the Apollo environment, such as PRO, whose database was backed up. It is absent in the backup of a
                  portal.
                nullable: true
                type: string
              file:
                description: The name of the backup file within the storage. It is absent until the file is complete.
                nullable: true
                type: string
              observedGeneration:
                description: The `metadata.generation` that db-migrator last reconciled. It is -1 until db-migrator has seen the backup.
                format: int64
                nullable: true
                type: integer
              prunedFiles:
                description: |-
                  The files of older scheduled backups that were deleted, to honour `mysql.backup.keep`, after this backup had
                  succeeded.
                items:
                  type: string
                nullable: true
                type: array
              schemaVersion:
                description: The release line of Apollo, such as `2.5`, that the schema in the backup belongs to.
                nullable: true
                type: string
              sha256:
                description: The SHA-256 checksum of the compressed backup file, in hexadecimal.
                nullable: true
                type: string
              size:
                description: The size of the compressed backup file, in bytes.
                format: int64
                nullable: true
                type: integer
              snapshotTime:
                description: When the dump began. The backup holds the data as it was at this time.
                format: date-time
                nullable: true
                type: string
              storage:
                description: The volume or S3 bucket that holds the backup file. It is absent until the file is complete.
                nullable: true
                properties:
                  persistentVolumeClaim:
                    description: The PersistentVolumeClaim that holds the backup files. Set exactly one of this field and `s3`.
                    nullable: true
                    properties:
                      claimName:
                        description: The name of a PersistentVolumeClaim in the same namespace as this resource. You must create the claim yourself.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    required:
                    - claimName
                    type: object
                  s3:
                    description: |-
                      The bucket that holds the backup files, on Amazon S3 or on an S3-compatible server. Set exactly one of this
                      field and `persistentVolumeClaim`.
                    nullable: true
                    properties:
                      bucket:
                        description: The name of the S3 bucket. The bucket must already exist.
                        maxLength: 255
                        pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                        type: string
                      caSecretRef:
                        description: |-
                          The Secret that holds certificate authorities to trust for the S3 server, in PEM format. They are trusted in
                          addition to the public authorities. The default key is `ca.crt`.
                        nullable: true
                        properties:
                          key:
                            description: The key in the Secret that holds the value. The description of the parent field gives the default key.
                            maxLength: 253
                            nullable: true
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: The name of the Secret, which must be in the same namespace as this resource.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                      credentialsSecretRef:
                        description: |-
                          The Secret that holds the S3 access key, in the keys `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and optionally
                          `AWS_SESSION_TOKEN`. Default: the identity of the Job's pod is used. Choose the pod's service account in
                          `mysql.job.podTemplate`.
                        nullable: true
                        properties:
                          name:
                            description: The name of the referenced object, which must be in the same namespace as this resource.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        required:
                        - name
                        type: object
                      endpoint:
                        description: "The URL of the S3 server, without the bucket's name. Default: Amazon's endpoint for the region."
                        maxLength: 1024
                        nullable: true
                        pattern: ^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9._~-]+)*/*$
                        type: string
                      prefix:
                        description: "The folder within the bucket that holds the backup files, such as `apollo/pro`. Default: the root of the bucket."
                        maxLength: 512
                        nullable: true
                        pattern: ^/?([A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*(/[A-Za-z0-9_=+@-][A-Za-z0-9._=+@-]*)*/?)?$
                        type: string
                      region:
                        description: |-
                          The region of the S3 bucket. Default: the variable `AWS_REGION` of the Job's pod, or `us-east-1` if that is
                          unset.
                        maxLength: 64
                        nullable: true
                        pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
                        type: string
                      virtualHostedStyle:
                        description: |-
                          If true, requests name the bucket in the host name instead of in the path, which some S3 providers require.
                          Default: false.
                        nullable: true
                        type: boolean
                    required:
                    - bucket
                    type: object
                type: object
                x-kubernetes-validations:
                - message: a backup storage must set exactly one of persistentVolumeClaim and s3
                  rule: has(self.persistentVolumeClaim) != has(self.s3)
              trigger:
                description: |-
                  What caused the backup: Manual if a user created it, Scheduled if `mysql.backup.schedule` did, or Upgrade if
                  db-migrator took it before a schema change.
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: ApolloBackup
        type: object
        x-kubernetes-validations:
        - message: the backup is complete, so its spec cannot change; create another ApolloBackup instead
          rule: "!has(oldSelf.status) || !has(oldSelf.status.file) || self.spec == oldSelf.spec"
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
  name: apolloapps.k8s.apolloconfig.com
spec:
  group: k8s.apolloconfig.com
  names:
    categories:
    - apollo
    kind: ApolloApp
    plural: apolloapps
    singular: apolloapp
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.appId
      name: App
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="PortalReady")].reason
      name: Portal
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: An ApolloApp creates an app in Apollo's environments and portals, with its clusters, its namespaces and an access key, and keeps a Secret from which the app's pods start. Deleting it deletes nothing in Apollo.
        properties:
          spec:
            description: "The desired state of an ApolloApp: the environments that have the app, and what it consists of in each of them."
            properties:
              accessKey:
                description: The access key with which the app's clients sign their requests. Each environment has a key of its own.
                nullable: true
                properties:
                  enabled:
                    description: |-
                      If true, Apollo serves the app only to clients that have a key. Only an explicit false removes the keys that
                      this resource made. Default: true for an app that this resource created or gave a key, and otherwise false.
                    nullable: true
                    type: boolean
                  overlapSeconds:
                    description: |-
                      For how many seconds Apollo still accepts the old key after a rotation has put a new one in the client Secret.
                      Restart the app's pods within this time. Default: 86400, which is a day.
                    format: int32
                    maximum: 31536000
                    minimum: 0
                    nullable: true
                    type: integer
                type: object
              adopt:
                description: |-
                  If true, the resource also manages an app that somebody else has created. Default: false, which leaves such an
                  app alone and reports `AlreadyExists`.
                nullable: true
                type: boolean
              apolloEnvRef:
                description: |-
                  The ApolloEnvironments that have the app. An environment that leaves the list keeps the app, and its client
                  Secret is deleted.
                items:
                  description: A reference to the ApolloEnvironment that holds an app.
                  properties:
                    name:
                      description: The `metadata.name` of the ApolloEnvironment, which may differ from its `spec.env`.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    namespace:
                      description: |-
                        The namespace of the ApolloEnvironment. An environment in another namespace must grant access in its
                        `spec.content.allow`. Default: the namespace of this resource.
                      maxLength: 63
                      nullable: true
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 32
                minItems: 1
                type: array
              appId:
                description: "The id by which Apollo and its clients know the app. It cannot change. Default: the resource's name."
                maxLength: 64
                nullable: true
                pattern: ^[A-Za-z0-9_-][A-Za-z0-9_.-]*$
                type: string
              clusters:
                description: The app's Apollo clusters besides `default`. A cluster that leaves the list stays in Apollo.
                items:
                  maxLength: 32
                  pattern: ^[A-Za-z0-9_-][A-Za-z0-9_.-]*$
                  type: string
                maxItems: 256
                nullable: true
                type: array
              displayName:
                description: |-
                  The name that the portal shows for the app. Default: a new app gets its id as its name, and an existing app
                  keeps the name that it has.
                maxLength: 128
                nullable: true
                pattern: ^[^\r\n]*[^\s][^\r\n]*$
                type: string
              namespaces:
                description: |-
                  The Apollo namespaces that the app defines besides `application`. A namespace that leaves the list stays in
                  Apollo.
                items:
                  description: An Apollo namespace that an app defines.
                  properties:
                    name:
                      description: |-
                        The whole name of the namespace. One that ends in `.yaml`, `.yml`, `.json`, `.xml` or `.txt` holds one text of
                        that format, and any other holds keys and values.
                      maxLength: 32
                      pattern: ^[A-Za-z0-9_-][A-Za-z0-9_.-]*$
                      type: string
                    public:
                      description: |-
                        If true, every app may read the namespace and override its items. No other app may then define that name. Apollo
                        cannot change this for a namespace that exists. Default: false.
                      nullable: true
                      type: boolean
                  required:
                  - name
                  type: object
                maxItems: 1024
                nullable: true
                type: array
              openApiToken:
                description: A token with which a program can edit and publish this app through the portal's Open API.
                nullable: true
                properties:
                  enabled:
                    description: |-
                      If true, the token is kept as `TOKEN` in the Secret `<name>-open-api`, and works once `PortalReady` is true.
                      Deleting that Secret replaces the token, and setting false revokes it. Default: false.
                    nullable: true
                    type: boolean
                type: object
              organization:
                description: |-
                  The department under which the portal lists the app. Default: a new app gets `default`, and an existing app
                  keeps its department.
                nullable: true
                properties:
                  id:
                    description: The id of the department.
                    maxLength: 32
                    pattern: ^[^\r\n]*[^\s][^\r\n]*$
                    type: string
                  name:
                    description: "The name that the portal shows for the department. Default: its id."
                    maxLength: 64
                    nullable: true
                    pattern: ^[^\r\n]*[^\s][^\r\n]*$
                    type: string
                required:
                - id
                type: object
              owner:
                description: |-
                  The portal user who owns the app, and may edit and publish its configuration there. Default: a new app gets the
                  portal's first super admin, and an existing app keeps its owner.
                nullable: true
                properties:
                  email:
                    description: |-
                      The owner's email address, which Apollo stores with the app. Default: a new app gets `unknown@example.invalid`,
                      and an existing app keeps the address that it has.
                    maxLength: 256
                    nullable: true
                    pattern: ^[^\r\n]*[^\s][^\r\n]*$
                    type: string
                  user:
                    description: The name with which the owner logs in to the portal.
                    maxLength: 128
                    pattern: ^[^\r\n]*[^\s][^\r\n]*$
                    type: string
                required:
                - user
                type: object
              suspend:
                description: "If true, nothing is written for this resource or its ApolloConfigs, to Apollo or to its Secrets. Default: false."
                nullable: true
                type: boolean
            required:
            - apolloEnvRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: |-
              The observed state of an ApolloApp. db-migrator writes `portals` and the condition `PortalReady`, and
              config-operator writes the rest.
            properties:
              appId:
                description: The id by which Apollo knows the app.
                nullable: true
                type: string
              associatedNamespaces:
                description: The public namespaces of other apps that this app's ApolloConfigs override.
                items:
                  type: string
                nullable: true
                type: array
              completedKeyRotation:
                description: |-
                  The last value of the annotation `k8s.apolloconfig.com/rotate-access-key` whose new keys are in all the client
                  Secrets, so that the app's pods can be restarted. A value is shown only if it has at most 253 characters.
                nullable: true
                type: string
              conditions:
                description: |-
                  The conditions of the app. `Ready` is true when every environment has the app and its client Secret exists.
                  `PortalReady` is true when the portals of those environments have it too.
                items:
                  description: One aspect of a resource's state, such as whether it is ready.
                  properties:
                    lastTransitionTime:
                      description: When the condition's `status` last changed. A new reason or message does not move this time.
                      format: date-time
                      nullable: true
                      type: string
                    message:
                      default: ""
                      description: Why the condition has this status, and what to do about it.
                      type: string
                    observedGeneration:
                      description: The `metadata.generation` of the resource when the controller set this condition.
                      format: int64
                      nullable: true
                      type: integer
                    reason:
                      default: ""
                      description: One word for why the condition has this status. Reasons keep their meaning, and any release may add new ones.
                      type: string
                    status:
                      description: "Whether the condition holds: True, False or Unknown."
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect of the resource that this condition describes, such as `Ready`.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              environments:
                description: The state of the app in each environment of `spec.apolloEnvRef`.
                items:
                  description: The state of an app in one environment.
                  properties:
                    clientSecret:
                      description: The name of the Secret that the app's pods load with `envFrom` to read from this environment.
                      nullable: true
                      type: string
                    env:
                      description: |-
                        The name by which Apollo knows the environment, such as PRO. It is absent until the environment has been found
                        and has granted access.
                      nullable: true
                      type: string
                    message:
                      description: The problem that `reason` names, and what to do about it.
                      nullable: true
                      type: string
                    name:
                      default: ""
                      description: The `metadata.name` of the ApolloEnvironment.
                      type: string
                    namespace:
                      default: ""
                      description: The namespace of the ApolloEnvironment.
                      type: string
                    observedGeneration:
                      description: The `metadata.generation` of the ApolloApp that `reason` is about.
                      format: int64
                      nullable: true
                      type: integer
                    oldKeyExpiryTime:
                      description: When the old access key of a rotation stops working. It is absent if there is no old key.
                      format: date-time
                      nullable: true
                      type: string
                    reason:
                      default: ""
                      description: "`Reconciled` if the environment has all that the spec asks for, and otherwise the reason why it does not."
                      type: string
                    rowId:
                      description: |-
                        The id of the app's row in the environment's database. It is present while this resource manages the app there,
                        and changes if the app is deleted and created again.
                      format: int64
                      nullable: true
                      type: integer
                  type: object
                nullable: true
                type: array
              observedGeneration:
                description: The `metadata.generation` that config-operator last reconciled. It is -1 until it has seen the resource.
                format: int64
                nullable: true
                type: integer
              openApiTokenSecret:
                description: The name of the Secret whose key `TOKEN` holds the Open API token.
                nullable: true
                type: string
              portals:
                description: The portals to whose databases db-migrator has written the app, or has declined to.
                items:
                  description: The result of writing an app to the database of one portal.
                  properties:
                    name:
                      default: ""
                      description: The `metadata.name` of the ApolloPortal.
                      type: string
                    namespace:
                      default: ""
                      description: The namespace of the ApolloPortal.
                      type: string
                    reason:
                      default: ""
                      description: "`Reconciled` if the app was written, and otherwise the reason why it was not."
                      type: string
                    revision:
                      default: ""
                      description: A digest of what was to be written. When the digest of the present spec differs, the app is written again.
                      type: string
                  type: object
                nullable: true
                type: array
            type: object
        required:
        - spec
        title: ApolloApp
        type: object
        x-kubernetes-validations:
        - message: spec.appId cannot change; create another ApolloApp for another app
          rule: "(has(self.spec.appId) ? self.spec.appId : self.metadata.name) == (has(oldSelf.spec.appId) ? oldSelf.spec.appId : oldSelf.metadata.name)"
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
  name: apolloconfigs.k8s.apolloconfig.com
spec:
  group: k8s.apolloconfig.com
  names:
    categories:
    - apollo
    kind: ApolloConfig
    plural: apolloconfigs
    singular: apolloconfig
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.appId
      name: App
      type: string
    - jsonPath: .status.env
      name: Env
      type: string
    - jsonPath: .status.cluster
      name: Cluster
      priority: 1
      type: string
    - jsonPath: .status.namespaceName
      name: Apollo Namespace
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.release.id
      name: Release
      priority: 1
      type: integer
    - jsonPath: .status.driftCount
      name: Drift
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: An ApolloConfig publishes the content of one Apollo namespace of an ApolloApp, in one cluster of one environment. It respects people's drafts, rollbacks and locks. Deleting it deletes nothing in Apollo.
        properties:
          spec:
            description: |-
              The desired state of an ApolloConfig: which Apollo namespace it is for, what that publishes, and who wins when people
              publish something else.
            properties:
              appRef:
                description: The ApolloApp that the Apollo namespace belongs to.
                properties:
                  name:
                    description: The name of the referenced object, which must be in the same namespace as this resource.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                required:
                - name
                type: object
              cluster:
                description: "The Apollo cluster, which the app must have. Default: `default`."
                maxLength: 32
                nullable: true
                pattern: ^[A-Za-z0-9_-][A-Za-z0-9_.-]*$
                type: string
              content:
                description: The whole text of a namespace whose name ends in `.yaml`, `.yml`, `.json`, `.xml` or `.txt`.
                maxLength: 1048576
                nullable: true
                type: string
              data:
                additionalProperties:
                  maxLength: 1048576
                  type: string
                description: |-
                  The keys and values of a namespace in the format `properties`. Values are strings, as in a ConfigMap. They win
                  over those of `dataFrom`.
                maxProperties: 5000
                nullable: true
                type: object
              dataFrom:
                description: |-
                  ConfigMaps and Secrets that hold keys and values, or the whole text. A change to one of them is published. If
                  several have the same key, the last wins.
                items:
                  description: A ConfigMap or a Secret with content for an Apollo namespace. Set exactly one of the two fields.
                  properties:
                    configMapRef:
                      description: A ConfigMap in the same namespace as this resource.
                      nullable: true
                      properties:
                        item:
                          description: |-
                            The key under which Apollo gets the value of `key`. It may have characters that Kubernetes refuses in a key, as
                            `servers[0].password` does. Default: the same as `key`.
                          maxLength: 128
                          minLength: 1
                          nullable: true
                          type: string
                        key:
                          description: |-
                            The one key to take. Default: every key. For an Apollo namespace that holds one text, the default is the key
                            that is named like that namespace, or else the only key.
                          maxLength: 253
                          nullable: true
                          pattern: ^[-._a-zA-Z0-9]+$
                          type: string
                        name:
                          description: The name of the ConfigMap or the Secret.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: item renames one key, so set key too
                        rule: "!has(self.item) || has(self.key)"
                    secretRef:
                      description: A Secret in the same namespace as this resource. Apollo stores its values in clear, and its portal shows them.
                      nullable: true
                      properties:
                        item:
                          description: |-
                            The key under which Apollo gets the value of `key`. It may have characters that Kubernetes refuses in a key, as
                            `servers[0].password` does. Default: the same as `key`.
                          maxLength: 128
                          minLength: 1
                          nullable: true
                          type: string
                        key:
                          description: |-
                            The one key to take. Default: every key. For an Apollo namespace that holds one text, the default is the key
                            that is named like that namespace, or else the only key.
                          maxLength: 253
                          nullable: true
                          pattern: ^[-._a-zA-Z0-9]+$
                          type: string
                        name:
                          description: The name of the ConfigMap or the Secret.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: item renames one key, so set key too
                        rule: "!has(self.item) || has(self.key)"
                  type: object
                  x-kubernetes-validations:
                  - message: each entry of dataFrom must set exactly one of configMapRef and secretRef
                    rule: has(self.configMapRef) != has(self.secretRef)
                maxItems: 256
                nullable: true
                type: array
              env:
                description: The name by which Apollo knows the environment, such as PRO. It may be left out if the app has one environment.
                maxLength: 64
                nullable: true
                pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
                type: string
              namespaceName:
                description: |-
                  The Apollo namespace. It is one that the app defines, or another app's public namespace, whose items this content
                  then overrides. Default: `application`.
                maxLength: 32
                nullable: true
                pattern: ^[A-Za-z0-9_-][A-Za-z0-9_.-]*$
                type: string
              policy:
                description: How an ApolloConfig shares its Apollo namespace with people.
                enum:
                - Merge
                - Enforce
                - Seed
                - Observe
                nullable: true
                type: string
              suspend:
                description: "If true, nothing is published for this resource, and drift is not looked for. Default: false."
                nullable: true
                type: boolean
            required:
            - appRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: The observed state of an ApolloConfig. It names keys, and never shows a value.
            properties:
              appId:
                description: The id of the app that the rest of this status is about.
                nullable: true
                type: string
              associated:
                description: It is true if the Apollo namespace is another app's public one, whose items this resource overrides.
                nullable: true
                type: boolean
              cluster:
                description: The Apollo cluster that the rest of this status is about.
                nullable: true
                type: string
              conditions:
                description: |-
                  The conditions of the resource. `Ready` is true when Apollo serves what the spec asks for. Under the policy
                  Observe, it is true when Apollo has been compared with the spec.
                items:
                  description: One aspect of a resource's state, such as whether it is ready.
                  properties:
                    lastTransitionTime:
                      description: When the condition's `status` last changed. A new reason or message does not move this time.
                      format: date-time
                      nullable: true
                      type: string
                    message:
                      default: ""
                      description: Why the condition has this status, and what to do about it.
                      type: string
                    observedGeneration:
                      description: The `metadata.generation` of the resource when the controller set this condition.
                      format: int64
                      nullable: true
                      type: integer
                    reason:
                      default: ""
                      description: One word for why the condition has this status. Reasons keep their meaning, and any release may add new ones.
                      type: string
                    status:
                      description: "Whether the condition holds: True, False or Unknown."
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect of the resource that this condition describes, such as `Ready`.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              drift:
                description: The first 100 keys in which that release differs from what the spec asks for.
                items:
                  description: One key in which a release differs from a spec.
                  properties:
                    difference:
                      default: ""
                      description: Missing if the release lacks the key, Changed if it has another value, and Extra if it should not have the key.
                      type: string
                    key:
                      default: ""
                      description: The key of the item. It is `content` in an Apollo namespace that holds one text.
                      type: string
                  type: object
                nullable: true
                type: array
              driftCount:
                description: The number of keys in which that release differs from what the spec asks for.
                format: int64
                nullable: true
                type: integer
              env:
                description: The environment that the rest of this status is about, such as PRO.
                nullable: true
                type: string
              managedKeys:
                description: The keys that this resource keeps under the policy Merge or Enforce. One that leaves the spec is removed.
                items:
                  type: string
                nullable: true
                type: array
              namespaceName:
                description: The Apollo namespace that the rest of this status is about.
                nullable: true
                type: string
              observedGeneration:
                description: The `metadata.generation` that config-operator last reconciled. It is -1 until it has seen the resource.
                format: int64
                nullable: true
                type: integer
              release:
                description: The release that Apollo serves, whoever published it. It is absent until there is one.
                nullable: true
                properties:
                  id:
                    default: 0
                    description: The id of the release in the environment's database.
                    format: int64
                    type: integer
                  key:
                    default: ""
                    description: The release key, by which Apollo's clients tell one release from another.
                    type: string
                  publishTime:
                    description: When the release was published.
                    format: date-time
                    nullable: true
                    type: string
                  publishedBy:
                    default: ""
                    description: The portal user who published the release, or a name that starts with `k8s:` if an ApolloConfig did.
                    type: string
                type: object
              rollback:
                description: The rollback that a person made of this content, until this resource next publishes.
                nullable: true
                properties:
                  generation:
                    default: 0
                    description: The `metadata.generation` of the resource when the rollback was noticed. A later generation may publish again.
                    format: int64
                    type: integer
                  releaseId:
                    default: 0
                    description: The id of the release that was rolled back.
                    format: int64
                    type: integer
                  settled:
                    default: false
                    description: Whether Apollo has agreed with the spec since, so that the rollback no longer holds anything back.
                    type: boolean
                type: object
              seededKeys:
                description: The keys that the policy Seed has written or found, and does not write again.
                items:
                  type: string
                nullable: true
                type: array
            type: object
        required:
        - spec
        title: ApolloConfig
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
  name: apolloconfigmirrors.k8s.apolloconfig.com
spec:
  group: k8s.apolloconfig.com
  names:
    categories:
    - apollo
    kind: ApolloConfigMirror
    plural: apolloconfigmirrors
    singular: apolloconfigmirror
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.targetKind
      name: Kind
      type: string
    - jsonPath: .status.targetName
      name: Target
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.updateTime
      name: Updated
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: An ApolloConfigMirror copies what Apollo publishes for an app into a ConfigMap or a Secret, for pods that have no Apollo client. It keeps the last good content while Apollo is away.
        properties:
          spec:
            description: "The desired state of an ApolloConfigMirror: what it reads from Apollo, and where it puts that."
            properties:
              accessKeySecretRef:
                description: |-
                  The Secret that holds the app's access key, such as the client Secret of an ApolloApp. The default key is
                  `APOLLO_ACCESS_KEY_SECRET`. Default: requests are not signed.
                nullable: true
                properties:
                  key:
                    description: The key in the Secret that holds the value. The description of the parent field gives the default key.
                    maxLength: 253
                    nullable: true
                    pattern: ^[-._a-zA-Z0-9]+$
                    type: string
                  name:
                    description: The name of the Secret, which must be in the same namespace as this resource.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                required:
                - name
                type: object
              apolloEnvRef:
                description: The ApolloEnvironment to read from.
                properties:
                  name:
                    description: The `metadata.name` of the ApolloEnvironment, which may differ from its `spec.env`.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  namespace:
                    description: |-
                      The namespace of the ApolloEnvironment. An environment in another namespace must grant access in its
                      `spec.content.allow`. Default: the namespace of this resource.
                    maxLength: 63
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              appId:
                description: "The id of the app to read. The app needs no ApolloApp. Default: the resource's name."
                maxLength: 64
                nullable: true
                pattern: ^[A-Za-z0-9_-][A-Za-z0-9_.-]*$
                type: string
              cluster:
                description: |-
                  The Apollo cluster to read. As for any client, a namespace with no release there comes from the cluster
                  `default`. Default: `default`.
                maxLength: 32
                nullable: true
                pattern: ^[A-Za-z0-9_-][A-Za-z0-9_.-]*$
                type: string
              namespaceNames:
                description: "The Apollo namespaces to read. Each must have a release. Default: `application`."
                items:
                  maxLength: 32
                  pattern: ^[A-Za-z0-9_-][A-Za-z0-9_.-]*$
                  type: string
                maxItems: 64
                minItems: 1
                nullable: true
                type: array
              suspend:
                description: "If true, Apollo is not read, and the target stays as it is. Default: false."
                nullable: true
                type: boolean
              target:
                description: |-
                  The ConfigMap or the Secret to create. It is deleted with this resource. An object that this resource did not
                  create is never taken over.
                nullable: true
                properties:
                  kind:
                    description: The kinds of object that a mirror can fill.
                    enum:
                    - ConfigMap
                    - Secret
                    nullable: true
                    type: string
                  layout:
                    description: How a mirror turns Apollo namespaces into keys.
                    enum:
                    - Files
                    - Keys
                    nullable: true
                    type: string
                  name:
                    description: "The name of the target, in the same namespace as this resource. Default: the resource's name."
                    maxLength: 253
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                type: object
            required:
            - apolloEnvRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: The observed state of an ApolloConfigMirror. It never shows a value.
            properties:
              conditions:
                description: The conditions of the mirror. `Ready` is true while the target has what Apollo serves.
                items:
                  description: One aspect of a resource's state, such as whether it is ready.
                  properties:
                    lastTransitionTime:
                      description: When the condition's `status` last changed. A new reason or message does not move this time.
                      format: date-time
                      nullable: true
                      type: string
                    message:
                      default: ""
                      description: Why the condition has this status, and what to do about it.
                      type: string
                    observedGeneration:
                      description: The `metadata.generation` of the resource when the controller set this condition.
                      format: int64
                      nullable: true
                      type: integer
                    reason:
                      default: ""
                      description: One word for why the condition has this status. Reasons keep their meaning, and any release may add new ones.
                      type: string
                    status:
                      description: "Whether the condition holds: True, False or Unknown."
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect of the resource that this condition describes, such as `Ready`.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The `metadata.generation` that config-operator last reconciled. It is -1 until it has seen the resource.
                format: int64
                nullable: true
                type: integer
              releases:
                description: The release that the target has of each Apollo namespace.
                items:
                  description: The release that a mirror has of one Apollo namespace.
                  properties:
                    namespaceName:
                      default: ""
                      description: The name of the Apollo namespace.
                      type: string
                    releaseKey:
                      default: ""
                      description: The release key that Apollo gave. A public namespace with overrides has two, joined by `+`.
                      type: string
                  type: object
                nullable: true
                type: array
              staleSince:
                description: |-
                  The last time at which the target was known to have what Apollo serves. It is present only while the mirror
                  cannot follow Apollo, and so says how old the target's content may be.
                format: date-time
                nullable: true
                type: string
              targetKind:
                description: The kind of the object that was last filled.
                nullable: true
                type: string
              targetName:
                description: The name of the object that was last filled.
                nullable: true
                type: string
              updateTime:
                description: When the target got these releases.
                format: date-time
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: ApolloConfigMirror
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
    rbac.authorization.k8s.io/aggregate-to-view: "true"
  name: apollo-operator-view
rules:
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloenvironments
  - apolloportals
  - apollos
  - apollobackups
  - apolloapps
  - apolloconfigs
  - apolloconfigmirrors
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloportals/scale
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
  name: apollo-operator-edit
rules:
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloenvironments
  - apolloportals
  - apollos
  - apollobackups
  - apolloapps
  - apolloconfigs
  - apolloconfigmirrors
  verbs:
  - create
  - update
  - patch
  - delete
  - deletecollection
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloportals/scale
  verbs:
  - update
  - patch
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: env-operator
    app.kubernetes.io/part-of: apollo-operator
  name: env-operator
  namespace: apollo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: env-operator
    app.kubernetes.io/part-of: apollo-operator
  name: apollo-env-operator
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloenvironments
  verbs:
  - list
  - watch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloportals
  verbs:
  - list
  - watch
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - gateways
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - networking.k8s.io
  resources:
  - ingresses
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - httproutes
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - networking.k8s.io
  resources:
  - networkpolicies
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - policy
  resources:
  - poddisruptionbudgets
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - monitoring.coreos.com
  resources:
  - podmonitors
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloenvironments/status
  verbs:
  - patch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: env-operator
    app.kubernetes.io/part-of: apollo-operator
  name: apollo-env-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: apollo-env-operator
subjects:
- kind: ServiceAccount
  name: env-operator
  namespace: apollo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: env-operator
    app.kubernetes.io/part-of: apollo-operator
  name: env-operator-lease
  namespace: apollo-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - create
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: env-operator
    app.kubernetes.io/part-of: apollo-operator
  name: env-operator-lease
  namespace: apollo-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: env-operator-lease
subjects:
- kind: ServiceAccount
  name: env-operator
  namespace: apollo-system
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: env-operator
    app.kubernetes.io/part-of: apollo-operator
  name: env-operator-metrics
  namespace: apollo-system
spec:
  ports:
  - name: metrics
    port: 8080
    targetPort: metrics
  selector:
    app.kubernetes.io/name: env-operator
    app.kubernetes.io/part-of: apollo-operator
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: env-operator
    app.kubernetes.io/part-of: apollo-operator
  name: env-operator
  namespace: apollo-system
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: env-operator
      app.kubernetes.io/part-of: apollo-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: env-operator
        app.kubernetes.io/part-of: apollo-operator
    spec:
      containers:
      - env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        image: localhost/env-operator:0.1.0
        imagePullPolicy: IfNotPresent
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 10
          timeoutSeconds: 5
        name: env-operator
        ports:
        - containerPort: 8080
          name: metrics
        readinessProbe:
          failureThreshold: 5
          httpGet:
            path: /readyz
            port: metrics
          periodSeconds: 2
          timeoutSeconds: 5
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: env-operator
      terminationGracePeriodSeconds: 10
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/name: env-operator
            app.kubernetes.io/part-of: apollo-operator
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: portal-operator
    app.kubernetes.io/part-of: apollo-operator
  name: portal-operator
  namespace: apollo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: portal-operator
    app.kubernetes.io/part-of: apollo-operator
  name: apollo-portal-operator
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloportals
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apollos
  verbs:
  - list
  - watch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloenvironments
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - gateways
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - networking.k8s.io
  resources:
  - ingresses
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - httproutes
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - policy
  resources:
  - poddisruptionbudgets
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - monitoring.coreos.com
  resources:
  - podmonitors
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloportals/status
  verbs:
  - patch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apollos/status
  verbs:
  - patch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: portal-operator
    app.kubernetes.io/part-of: apollo-operator
  name: apollo-portal-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: apollo-portal-operator
subjects:
- kind: ServiceAccount
  name: portal-operator
  namespace: apollo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: portal-operator
    app.kubernetes.io/part-of: apollo-operator
  name: portal-operator-lease
  namespace: apollo-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - create
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: portal-operator
    app.kubernetes.io/part-of: apollo-operator
  name: portal-operator-lease
  namespace: apollo-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: portal-operator-lease
subjects:
- kind: ServiceAccount
  name: portal-operator
  namespace: apollo-system
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: portal-operator
    app.kubernetes.io/part-of: apollo-operator
  name: portal-operator-metrics
  namespace: apollo-system
spec:
  ports:
  - name: metrics
    port: 8080
    targetPort: metrics
  selector:
    app.kubernetes.io/name: portal-operator
    app.kubernetes.io/part-of: apollo-operator
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: portal-operator
    app.kubernetes.io/part-of: apollo-operator
  name: portal-operator
  namespace: apollo-system
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: portal-operator
      app.kubernetes.io/part-of: apollo-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: portal-operator
        app.kubernetes.io/part-of: apollo-operator
    spec:
      containers:
      - env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        image: localhost/portal-operator:0.1.0
        imagePullPolicy: IfNotPresent
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 10
          timeoutSeconds: 5
        name: portal-operator
        ports:
        - containerPort: 8080
          name: metrics
        readinessProbe:
          failureThreshold: 5
          httpGet:
            path: /readyz
            port: metrics
          periodSeconds: 2
          timeoutSeconds: 5
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: portal-operator
      terminationGracePeriodSeconds: 10
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/name: portal-operator
            app.kubernetes.io/part-of: apollo-operator
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
  name: db-migrator
  namespace: apollo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
  name: apollo-db-migrator
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloenvironments
  verbs:
  - list
  - watch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloportals
  verbs:
  - list
  - watch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloapps
  verbs:
  - list
  - watch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apollobackups
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloenvironments/status
  verbs:
  - patch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloportals/status
  verbs:
  - patch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloapps/status
  verbs:
  - patch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apollobackups/status
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - pods/log
  verbs:
  - get
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
  name: apollo-db-migrator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: apollo-db-migrator
subjects:
- kind: ServiceAccount
  name: db-migrator
  namespace: apollo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
  name: db-migrator-lease
  namespace: apollo-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - create
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
  name: db-migrator-lease
  namespace: apollo-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: db-migrator-lease
subjects:
- kind: ServiceAccount
  name: db-migrator
  namespace: apollo-system
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
  name: db-migrator-metrics
  namespace: apollo-system
spec:
  ports:
  - name: metrics
    port: 8080
    targetPort: metrics
  selector:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
  name: db-migrator
  namespace: apollo-system
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: db-migrator
      app.kubernetes.io/part-of: apollo-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: db-migrator
        app.kubernetes.io/part-of: apollo-operator
    spec:
      containers:
      - args:
        - controller
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: RELATED_IMAGE_DB_MIGRATOR
          value: localhost/db-migrator:0.1.0
        image: localhost/db-migrator:0.1.0
        imagePullPolicy: IfNotPresent
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 10
          timeoutSeconds: 5
        name: db-migrator
        ports:
        - containerPort: 8080
          name: metrics
        readinessProbe:
          failureThreshold: 5
          httpGet:
            path: /readyz
            port: metrics
          periodSeconds: 2
          timeoutSeconds: 5
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: db-migrator
      terminationGracePeriodSeconds: 10
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/name: db-migrator
            app.kubernetes.io/part-of: apollo-operator
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: config-operator
    app.kubernetes.io/part-of: apollo-operator
  name: config-operator
  namespace: apollo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: config-operator
    app.kubernetes.io/part-of: apollo-operator
  name: apollo-config-operator
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloapps
  verbs:
  - list
  - watch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloconfigs
  verbs:
  - list
  - watch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloconfigmirrors
  verbs:
  - list
  - watch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloenvironments
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloapps/status
  verbs:
  - patch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloconfigs/status
  verbs:
  - patch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloconfigmirrors/status
  verbs:
  - patch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: config-operator
    app.kubernetes.io/part-of: apollo-operator
  name: apollo-config-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: apollo-config-operator
subjects:
- kind: ServiceAccount
  name: config-operator
  namespace: apollo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: config-operator
    app.kubernetes.io/part-of: apollo-operator
  name: config-operator-lease
  namespace: apollo-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - create
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: config-operator
    app.kubernetes.io/part-of: apollo-operator
  name: config-operator-lease
  namespace: apollo-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: config-operator-lease
subjects:
- kind: ServiceAccount
  name: config-operator
  namespace: apollo-system
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: config-operator
    app.kubernetes.io/part-of: apollo-operator
  name: config-operator-metrics
  namespace: apollo-system
spec:
  ports:
  - name: metrics
    port: 8080
    targetPort: metrics
  selector:
    app.kubernetes.io/name: config-operator
    app.kubernetes.io/part-of: apollo-operator
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: config-operator
    app.kubernetes.io/part-of: apollo-operator
  name: config-operator
  namespace: apollo-system
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: config-operator
      app.kubernetes.io/part-of: apollo-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: config-operator
        app.kubernetes.io/part-of: apollo-operator
    spec:
      containers:
      - env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        image: localhost/config-operator:0.1.0
        imagePullPolicy: IfNotPresent
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 10
          timeoutSeconds: 5
        name: config-operator
        ports:
        - containerPort: 8080
          name: metrics
        readinessProbe:
          failureThreshold: 5
          httpGet:
            path: /readyz
            port: metrics
          periodSeconds: 2
          timeoutSeconds: 5
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: config-operator
      terminationGracePeriodSeconds: 10
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/name: config-operator
            app.kubernetes.io/part-of: apollo-operator
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
