# Written by `make generate` from hack/xtask. Do not edit.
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
