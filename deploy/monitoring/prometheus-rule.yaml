# Written by `make generate` from hack/xtask. Do not edit.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
  name: apollo-operator
  namespace: apollo-system
spec:
  groups:
  - name: apollo-operators
    rules:
    - alert: ApolloOperatorDown
      annotations:
        description: Apollo keeps running, but the controller does not heal or change it. Look at the controller's pods.
        summary: No pod behind {{ $labels.namespace }}/{{ $labels.job }} answers.
      expr: max by (namespace, job) (up{job=~"(env-operator|portal-operator|db-migrator|config-operator)-metrics"}) == 0
      for: 5m
      labels:
        severity: warning
    - alert: ApolloOperatorHasNoLeader
      annotations:
        description: The controller has no pod, or its pods cannot reach the API server. Look at its Deployment and its log.
        summary: No copy of {{ $labels.controller }} in {{ $labels.namespace }} holds the Lease.
      expr: |
        max by (namespace, controller) (max_over_time(apollo_operator_build_info[6h]))
        unless max by (namespace, controller) (apollo_operator_leader) == 1
      for: 5m
      labels:
        severity: warning
    - alert: ApolloOperatorReconcileErrors
      annotations:
        description: The controller's log gives the resource and the error.
        summary: Over a quarter of {{ $labels.controller }}'s reconciliations of {{ $labels.kind }} fail.
      expr: |
        sum by (namespace, controller, kind) (rate(apollo_operator_reconciles_total{result="error"}[15m]))
        / sum by (namespace, controller, kind) (rate(apollo_operator_reconciles_total[15m])) > 0.25
      for: 15m
      labels:
        severity: warning
  - name: apollo-resources
    rules:
    - alert: ApolloResourceStalled
      annotations:
        description: The message of the resource's Stalled condition says what to do.
        summary: "{{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} needs a person: {{ $labels.reason }}."
      expr: max by (kind, resource_namespace, name, reason) (apollo_resource_stalled) == 1
      for: 5m
      labels:
        severity: warning
    - alert: ApolloResourceNotReady
      annotations:
        description: The message of the resource's Ready condition says what it is waiting for.
        summary: "{{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} has not been ready for 30 minutes."
      expr: |
        max by (kind, resource_namespace, name) (apollo_resource_ready{kind=~"ApolloEnvironment|ApolloPortal"}) == 0
        unless on (kind, resource_namespace, name) apollo_resource_suspended
      for: 30m
      labels:
        severity: warning
    - alert: ApolloDatabaseDown
      annotations:
        description: Nobody can publish. Do not restart the config service, which may be serving from its cache. The DatabaseReady condition names the cause.
        summary: "{{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} has lost its database."
      expr: max by (kind, resource_namespace, name) (apollo_database_down) == 1
      for: 2m
      labels:
        severity: critical
    - alert: ApolloNoReadyConfigService
      annotations:
        description: Clients cannot read their configuration. The message of the environment's Ready condition says why.
        summary: Environment {{ $labels.resource_namespace }}/{{ $labels.name }} has no ready config service.
      expr: max by (resource_namespace, name) (apollo_config_service_ready_pods) == 0
      for: 3m
      labels:
        severity: critical
    - alert: ApolloDatabaseMigrationFailed
      annotations:
        description: The message of the resource's DatabaseReady condition says what to do.
        summary: Database work for {{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} fails.
      expr: max by (kind, resource_namespace, name) (apollo_database_migration_state{state="failed"}) == 1
      for: 10m
      labels:
        severity: warning
    - alert: ApolloDatabaseJobSlow
      annotations:
        description: A large table takes long to rebuild. Follow the Job's log.
        summary: A database Job for {{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} has run for over an hour.
      expr: time() - max by (kind, resource_namespace, name) (apollo_database_job_start_time_seconds) > 3600
      labels:
        severity: info
    - alert: ApolloDatabaseIdsRunningOut
      annotations:
        description: Apollo can add no rows after the last id. The resource's status.database.warnings names the columns to widen.
        summary: Table {{ $labels.table }} of {{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} has used {{ $value | humanizePercentage }} of its ids.
      expr: max by (kind, resource_namespace, name, table) (apollo_database_id_usage_ratio) >= 0.8
      labels:
        severity: warning
    - alert: ApolloBackupOverdue
      annotations:
        description: Look at the resource's BackupReady condition and its newest ApolloBackup.
        summary: A scheduled backup of {{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} is over an hour late.
      expr: time() - max by (kind, resource_namespace, name) (apollo_backup_due_timestamp_seconds) > 3600
      labels:
        severity: warning
    - alert: ApolloWellKnownPassword
      annotations:
        description: Change the password of the account apollo.
        summary: Portal {{ $labels.resource_namespace }}/{{ $labels.name }} has the password from Apollo's documentation.
      expr: max by (kind, resource_namespace, name) (apollo_database_well_known_password) == 1
      for: 1h
      labels:
        severity: warning
    - alert: ApolloContentNotApplied
      annotations:
        description: Apollo may not have what the spec asks for. The message of the resource's Ready condition says why.
        summary: "{{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} has been waiting for Apollo for 15 minutes."
      expr: |
        max by (kind, resource_namespace, name) (apollo_resource_ready{kind=~"ApolloApp|ApolloConfig"}) == 0
        unless on (kind, resource_namespace, name) (apollo_resource_suspended or on (kind, resource_namespace, name) apollo_resource_stalled)
      for: 15m
      labels:
        severity: warning
    - alert: ApolloMirrorStale
      annotations:
        description: Pods read its last good content. The message of the mirror's Ready condition says why.
        summary: The target of mirror {{ $labels.resource_namespace }}/{{ $labels.name }} has not followed Apollo for over 15 minutes.
      expr: time() - max by (kind, resource_namespace, name) (apollo_mirror_stale_since_timestamp_seconds) > 900
      for: 5m
      labels:
        severity: warning
  - name: apollo-servers
    rules:
    - alert: ApolloReadsFailing
      annotations:
        description: Look at the environment's DatabaseReady condition, and at the config service's log.
        summary: Over 5% of the reads from {{ $labels.job }} fail.
      expr: |
        sum by (namespace, job) (rate(http_server_requests_seconds_count{container="apollo", uri=~"/configs/.*|/configfiles/.*", status=~"5.."}[5m])
          or 0 * rate(http_server_requests_seconds_count{container="apollo", uri=~"/configs/.*|/configfiles/.*"}[5m]))
        / sum by (namespace, job) (rate(http_server_requests_seconds_count{container="apollo", uri=~"/configs/.*|/configfiles/.*"}[5m])) > 0.05
      for: 5m
      labels:
        severity: critical
    - alert: ApolloReadsSlow
      annotations:
        description: Apollo's Java client gives up after 5 seconds. Look at the pod's connection pool, heap and processor time.
        summary: Reads from {{ $labels.namespace }}/{{ $labels.pod }} take over a second on average.
      expr: |
        sum by (namespace, pod) (rate(http_server_requests_seconds_sum{container="apollo", uri=~"/configs/.*|/configfiles/.*"}[5m]))
        / sum by (namespace, pod) (rate(http_server_requests_seconds_count{container="apollo", uri=~"/configs/.*|/configfiles/.*"}[5m])) > 1
      for: 10m
      labels:
        severity: warning
    - alert: ApolloConnectionPoolExhausted
      annotations:
        description: MySQL is slow or away. More pods would add to its load.
        summary: Threads of {{ $labels.namespace }}/{{ $labels.pod }} keep waiting for a connection to MySQL.
      expr: max by (namespace, pod) (hikaricp_connections_pending{container="apollo"}) > 0
      for: 5m
      labels:
        severity: warning
    - alert: ApolloHeapNearlyFull
      annotations:
        description: The pod exits when its heap runs out. Raise its memory limit, or add pods to share the clients.
        summary: The heap of {{ $labels.namespace }}/{{ $labels.pod }} is nearly full.
      expr: |
        max by (namespace, pod)
          (jvm_gc_live_data_size_bytes{container="apollo"} / jvm_gc_max_data_size_bytes{container="apollo"}) > 0.85
      for: 10m
      labels:
        severity: warning
    - alert: ApolloTooManyClients
      annotations:
        description: At its limit, further clients wait without an answer. Add config service pods.
        summary: Pod {{ $labels.namespace }}/{{ $labels.pod }} has used over 80% of its connections.
      expr: |
        max by (namespace, pod) (tomcat_connections_current_connections{container="apollo"}
          / tomcat_connections_config_max_connections{container="apollo"}) > 0.8
      for: 5m
      labels:
        severity: warning
