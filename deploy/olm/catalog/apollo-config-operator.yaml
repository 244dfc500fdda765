# Written by `make generate` from hack/xtask. Do not edit.
defaultChannel: stable
description: Creates the apps of ApolloApps, publishes ApolloConfigs, and fills ApolloConfigMirrors.
icon:
  base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCAxMjggMTI4IiB3aWR0aD0iMTI4IiBoZWlnaHQ9IjEyOCI+CiAgPHJlY3Qgd2lkdGg9IjEyOCIgaGVpZ2h0PSIxMjgiIHJ4PSIyNCIgZmlsbD0iIzE2MzI1YyIvPgogIDxwYXRoIGQ9Ik0yNiAzOGg3Nk0yNiA2NGg3Nk0yNiA5MGg3NiIgc3Ryb2tlPSIjOGZiNGU4IiBzdHJva2Utd2lkdGg9IjciIHN0cm9rZS1saW5lY2FwPSJyb3VuZCIvPgogIDxnIGZpbGw9IiNmZmMyNDciIHN0cm9rZT0iIzE2MzI1YyIgc3Ryb2tlLXdpZHRoPSI1Ij4KICAgIDxjaXJjbGUgY3g9IjgyIiBjeT0iMzgiIHI9IjEyIi8+PGNpcmNsZSBjeD0iNDYiIGN5PSI2NCIgcj0iMTIiLz48Y2lyY2xlIGN4PSI3MCIgY3k9IjkwIiByPSIxMiIvPgogIDwvZz4KPC9zdmc+Cg==
  mediatype: image/svg+xml
name: apollo-config-operator
schema: olm.package
---
entries:
- name: apollo-config-operator.v0.1.0
  skipRange: <0.1.0
name: stable
package: apollo-config-operator
schema: olm.channel
---
image: localhost/apollo-config-operator-bundle:0.1.0
name: apollo-config-operator.v0.1.0
package: apollo-config-operator
properties:
- type: olm.gvk
  value:
    group: k8s.apolloconfig.com
    kind: ApolloApp
    version: v1
- type: olm.gvk
  value:
    group: k8s.apolloconfig.com
    kind: ApolloConfig
    version: v1
- type: olm.gvk
  value:
    group: k8s.apolloconfig.com
    kind: ApolloConfigMirror
    version: v1
- type: olm.package
  value:
    packageName: apollo-config-operator
    version: "0.1.0"
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: |-
        [
          {
            "apiVersion": "k8s.apolloconfig.com/v1",
            "kind": "ApolloApp",
            "metadata": {
              "name": "orders"
            },
            "spec": {
              "apolloEnvRef": [
                {
                  "name": "dev"
                }
              ]
            }
          },
          {
            "apiVersion": "k8s.apolloconfig.com/v1",
            "kind": "ApolloConfig",
            "metadata": {
              "name": "orders"
            },
            "spec": {
              "appRef": {
                "name": "orders"
              },
              "data": {
                "timeout": "30"
              }
            }
          },
          {
            "apiVersion": "k8s.apolloconfig.com/v1",
            "kind": "ApolloConfigMirror",
            "metadata": {
              "name": "orders"
            },
            "spec": {
              "accessKeySecretRef": {
                "name": "orders-dev-client"
              },
              "apolloEnvRef": {
                "name": "dev"
              }
            }
          }
        ]
      capabilities: Basic Install
      categories: Application Runtime,Developer Tools
      containerImage: localhost/config-operator:0.1.0
      description: Creates the apps of ApolloApps, publishes ApolloConfigs, and fills ApolloConfigMirrors.
      olm.skipRange: <0.1.0
      operatorframework.io/suggested-namespace: apollo-config-operator
    crdDescriptions:
      owned:
      - description: An ApolloApp creates an app in Apollo's environments and portals, with its clusters, its namespaces and an access key, and keeps a Secret from which the app's pods start. Deleting it deletes nothing in Apollo.
        displayName: Apollo App
        kind: ApolloApp
        name: apolloapps.k8s.apolloconfig.com
        specDescriptors:
        - description: The access key with which the app's clients sign their requests. Each environment has a key of its own.
          displayName: Access Key
          path: accessKey
        - description: "If true, the resource also manages an app that somebody else has created. Default: false, which leaves such an app alone and reports `AlreadyExists`."
          displayName: Adopt
          path: adopt
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: The ApolloEnvironments that have the app. An environment that leaves the list keeps the app, and its client Secret is deleted.
          displayName: Apollo Env Ref
          path: apolloEnvRef
        - description: "The id by which Apollo and its clients know the app. It cannot change. Default: the resource's name."
          displayName: App ID
          path: appId
        - description: The app's Apollo clusters besides `default`. A cluster that leaves the list stays in Apollo.
          displayName: Clusters
          path: clusters
        - description: "The name that the portal shows for the app. Default: a new app gets its id as its name, and an existing app keeps the name that it has."
          displayName: Display Name
          path: displayName
        - description: The Apollo namespaces that the app defines besides `application`. A namespace that leaves the list stays in Apollo.
          displayName: Namespaces
          path: namespaces
        - description: A token with which a program can edit and publish this app through the portal's Open API.
          displayName: Open Api Token
          path: openApiToken
        - description: "The department under which the portal lists the app. Default: a new app gets `default`, and an existing app keeps its department."
          displayName: Organization
          path: organization
        - description: "The portal user who owns the app, and may edit and publish its configuration there. Default: a new app gets the portal's first super admin, and an existing app keeps its owner."
          displayName: Owner
          path: owner
        - description: "If true, nothing is written for this resource or its ApolloConfigs, to Apollo or to its Secrets. Default: false."
          displayName: Suspend
          path: suspend
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        statusDescriptors:
        - description: The id by which Apollo knows the app.
          displayName: App ID
          path: appId
          x-descriptors:
          - urn:alm:descriptor:text
        - description: The public namespaces of other apps that this app's ApolloConfigs override.
          displayName: Associated Namespaces
          path: associatedNamespaces
        - description: The last value of the annotation `k8s.apolloconfig.com/rotate-access-key` whose new keys are in all the client Secrets, so that the app's pods can be restarted. A value is shown only if it has at most 253 characters.
          displayName: Completed Key Rotation
          path: completedKeyRotation
          x-descriptors:
          - urn:alm:descriptor:text
        - description: The conditions of the app. `Ready` is true when every environment has the app and its client Secret exists. `PortalReady` is true when the portals of those environments have it too.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: The state of the app in each environment of `spec.apolloEnvRef`.
          displayName: Environments
          path: environments
        - description: The `metadata.generation` that config-operator last reconciled. It is -1 until it has seen the resource.
          displayName: Observed Generation
          path: observedGeneration
        - description: The name of the Secret whose key `TOKEN` holds the Open API token.
          displayName: Open Api Token Secret
          path: openApiTokenSecret
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes:Secret
        - description: The portals to whose databases db-migrator has written the app, or has declined to.
          displayName: Portals
          path: portals
        version: v1
      - description: An ApolloConfig publishes the content of one Apollo namespace of an ApolloApp, in one cluster of one environment. It respects people's drafts, rollbacks and locks. Deleting it deletes nothing in Apollo.
        displayName: Apollo Config
        kind: ApolloConfig
        name: apolloconfigs.k8s.apolloconfig.com
        specDescriptors:
        - description: The ApolloApp that the Apollo namespace belongs to.
          displayName: App Ref
          path: appRef
        - description: "The Apollo cluster, which the app must have. Default: `default`."
          displayName: Cluster
          path: cluster
        - description: The whole text of a namespace whose name ends in `.yaml`, `.yml`, `.json`, `.xml` or `.txt`.
          displayName: Content
          path: content
        - description: The keys and values of a namespace in the format `properties`. Values are strings, as in a ConfigMap. They win over those of `dataFrom`.
          displayName: Data
          path: data
        - description: ConfigMaps and Secrets that hold keys and values, or the whole text. A change to one of them is published. If several have the same key, the last wins.
          displayName: Data From
          path: dataFrom
        - description: The name by which Apollo knows the environment, such as PRO. It may be left out if the app has one environment.
          displayName: Env
          path: env
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:text
        - description: "The Apollo namespace. It is one that the app defines, or another app's public namespace, whose items this content then overrides. Default: `application`."
          displayName: Namespace Name
          path: namespaceName
        - description: How an ApolloConfig shares its Apollo namespace with people.
          displayName: Policy
          path: policy
        - description: "If true, nothing is published for this resource, and drift is not looked for. Default: false."
          displayName: Suspend
          path: suspend
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        statusDescriptors:
        - description: The id of the app that the rest of this status is about.
          displayName: App ID
          path: appId
          x-descriptors:
          - urn:alm:descriptor:text
        - description: It is true if the Apollo namespace is another app's public one, whose items this resource overrides.
          displayName: Associated
          path: associated
        - description: The Apollo cluster that the rest of this status is about.
          displayName: Cluster
          path: cluster
          x-descriptors:
          - urn:alm:descriptor:text
        - description: The conditions of the resource. `Ready` is true when Apollo serves what the spec asks for. Under the policy Observe, it is true when Apollo has been compared with the spec.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: The first 100 keys in which that release differs from what the spec asks for.
          displayName: Drift
          path: drift
        - description: The number of keys in which that release differs from what the spec asks for.
          displayName: Drift Count
          path: driftCount
        - description: The environment that the rest of this status is about, such as PRO.
          displayName: Env
          path: env
          x-descriptors:
          - urn:alm:descriptor:text
        - description: The keys that this resource keeps under the policy Merge or Enforce. One that leaves the spec is removed.
          displayName: Managed Keys
          path: managedKeys
        - description: The Apollo namespace that the rest of this status is about.
          displayName: Namespace Name
          path: namespaceName
          x-descriptors:
          - urn:alm:descriptor:text
        - description: The `metadata.generation` that config-operator last reconciled. It is -1 until it has seen the resource.
          displayName: Observed Generation
          path: observedGeneration
        - description: The release that Apollo serves, whoever published it. It is absent until there is one.
          displayName: Release
          path: release
        - description: The rollback that a person made of this content, until this resource next publishes.
          displayName: Rollback
          path: rollback
        - description: The keys that the policy Seed has written or found, and does not write again.
          displayName: Seeded Keys
          path: seededKeys
        version: v1
      - description: An ApolloConfigMirror copies what Apollo publishes for an app into a ConfigMap or a Secret, for pods that have no Apollo client. It keeps the last good content while Apollo is away.
        displayName: Apollo Config Mirror
        kind: ApolloConfigMirror
        name: apolloconfigmirrors.k8s.apolloconfig.com
        specDescriptors:
        - description: "The Secret that holds the app's access key, such as the client Secret of an ApolloApp. The default key is `APOLLO_ACCESS_KEY_SECRET`. Default: requests are not signed."
          displayName: Access Key Secret Ref
          path: accessKeySecretRef
        - description: The ApolloEnvironment to read from.
          displayName: Apollo Env Ref
          path: apolloEnvRef
        - description: "The id of the app to read. The app needs no ApolloApp. Default: the resource's name."
          displayName: App ID
          path: appId
        - description: "The Apollo cluster to read. As for any client, a namespace with no release there comes from the cluster `default`. Default: `default`."
          displayName: Cluster
          path: cluster
        - description: "The Apollo namespaces to read. Each must have a release. Default: `application`."
          displayName: Namespace Names
          path: namespaceNames
        - description: "If true, Apollo is not read, and the target stays as it is. Default: false."
          displayName: Suspend
          path: suspend
          x-descriptors:
          - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
        - description: The ConfigMap or the Secret to create. It is deleted with this resource. An object that this resource did not create is never taken over.
          displayName: Target
          path: target
        statusDescriptors:
        - description: The conditions of the mirror. `Ready` is true while the target has what Apollo serves.
          displayName: Conditions
          path: conditions
          x-descriptors:
          - urn:alm:descriptor:io.kubernetes.conditions
        - description: The `metadata.generation` that config-operator last reconciled. It is -1 until it has seen the resource.
          displayName: Observed Generation
          path: observedGeneration
        - description: The release that the target has of each Apollo namespace.
          displayName: Releases
          path: releases
        - description: The last time at which the target was known to have what Apollo serves. It is present only while the mirror cannot follow Apollo, and so says how old the target's content may be.
          displayName: Stale Since
          path: staleSince
          x-descriptors:
          - urn:alm:descriptor:text
        - description: The kind of the object that was last filled.
          displayName: Target Kind
          path: targetKind
          x-descriptors:
          - urn:alm:descriptor:text
        - description: The name of the object that was last filled.
          displayName: Target Name
          path: targetName
          x-descriptors:
          - urn:alm:descriptor:text
        - description: When the target got these releases.
          displayName: Update Time
          path: updateTime
          x-descriptors:
          - urn:alm:descriptor:text
        version: v1
    description: |
      **This package contains only config-operator**, so that its upgrades can be approved separately. Creates the apps of ApolloApps, publishes ApolloConfigs, and fills ApolloConfigMirrors. The package needs the packages of the other controllers. It cannot be installed beside `apollo-operator`, which contains every controller.

      [Apollo](https://github.com/apolloconfig/apollo) is a configuration centre: people publish settings in a portal, and
      applications get each change as it happens. These operators install, upgrade, heal and back up Apollo 1.9 to 2.5, and
      manage its apps and their configuration.

      - **ApolloEnvironment**: An ApolloEnvironment runs one environment of Apollo, such as DEV or PRO: a config service that clients read from and an admin service that portals write through, which share one MySQL database.
      - **ApolloPortal**: An ApolloPortal runs Apollo's web interface, in which users edit and publish configuration. It has a MySQL database of its own, and manages any number of environments.
      - **Apollo**: An Apollo runs a complete installation of Apollo for demos. It creates an ApolloEnvironment and an ApolloPortal, both named <name>-demo, which share one embedded MySQL server.
      - **ApolloBackup**: An ApolloBackup takes one backup of the database of an ApolloEnvironment or an ApolloPortal, and stores it as a file on a volume or in S3. Deleting the ApolloBackup does not delete the file. One that is created again with its annotations finds that file, and one that is created without them takes a new backup.
      - **ApolloApp**: An ApolloApp creates an app in Apollo's environments and portals, with its clusters, its namespaces and an access key, and keeps a Secret from which the app's pods start. Deleting it deletes nothing in Apollo.
      - **ApolloConfig**: An ApolloConfig publishes the content of one Apollo namespace of an ApolloApp, in one cluster of one environment. It respects people's drafts, rollbacks and locks. Deleting it deletes nothing in Apollo.
      - **ApolloConfigMirror**: An ApolloConfigMirror copies what Apollo publishes for an app into a ConfigMap or a Secret, for pods that have no Apollo client. It keeps the last good content while Apollo is away.

      Changing `spec.version` migrates the schema and rolls the servers in order. Deleting a resource never deletes its data.
      Every pod passes Pod Security `restricted`. The operators and Apollo serve Prometheus metrics; a ServiceMonitor, alert
      rules and a Grafana dashboard come with the source, in `deploy/monitoring`.

      ### Getting started

      Create the example `Apollo`, which needs a default StorageClass. Once it is ready, `status.url` is the portal's
      address. Log in as `apollo`, with the password in the Secret that `status.adminPasswordSecret` names.

      For production, give each environment and portal a MySQL of your own with `mysql.secretRef`. The example `ApolloBackup`
      writes to a PersistentVolumeClaim named `backups`, which you create.
    displayName: "Apollo Operator: config-operator alone"
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: true
      type: SingleNamespace
    - supported: true
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    keywords:
    - apollo
    - apolloconfig
    - configuration
    - mysql
    labels:
      operatorframework.io/arch.amd64: supported
      operatorframework.io/arch.arm64: supported
      operatorframework.io/os.linux: supported
    links:
    - name: Apollo
      url: https://github.com/apolloconfig/apollo
    maintainers:
    - email: maintainers@users.noreply.apollooperators.example
      name: apollo-operator
    maturity: alpha
    minKubeVersion: "1.33.0"
    provider:
      name: apollo-operator
relatedImages:
- image: localhost/config-operator:0.1.0
  name: config-operator
- image: localhost/apollo-config-operator-bundle:0.1.0
  name: bundle
schema: olm.bundle
