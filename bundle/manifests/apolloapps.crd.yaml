# Written by `make generate` from hack/xtask. Do not edit.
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
