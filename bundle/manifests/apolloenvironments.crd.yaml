# Written by `make generate` from hack/xtask. Do not edit.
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
