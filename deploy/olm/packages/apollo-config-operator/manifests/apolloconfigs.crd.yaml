# Written by `make generate` from hack/xtask. Do not edit.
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
