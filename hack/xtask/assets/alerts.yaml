# This is a Prometheus rule file. deploy/monitoring/prometheus-rule.yaml and the chart hold the same rules.
# The rules use `max by` to drop the scraped pod's labels, so that a change of leader does not restart an alert's wait.
groups:
  - name: apollo-operators
    rules:
      - alert: ApolloOperatorDown
        expr: max by (namespace, job) (up{job=~"(@CONTROLLERS@)-metrics"}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No pod behind {{ $labels.namespace }}/{{ $labels.job }} answers.
          description: Apollo keeps running, but the controller does not heal or change it. Look at the controller's pods.
      - alert: ApolloOperatorHasNoLeader
        # A controller with no pod has no series, so the rule starts from the controllers seen in the last six hours.
        expr: |
          max by (namespace, controller) (max_over_time(apollo_operator_build_info[6h]))
          unless max by (namespace, controller) (apollo_operator_leader) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No copy of {{ $labels.controller }} in {{ $labels.namespace }} holds the Lease.
          description: The controller has no pod, or its pods cannot reach the API server. Look at its Deployment and its log.
      - alert: ApolloOperatorReconcileErrors
        expr: |
          sum by (namespace, controller, kind) (rate(apollo_operator_reconciles_total{result="error"}[15m]))
          / sum by (namespace, controller, kind) (rate(apollo_operator_reconciles_total[15m])) > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over a quarter of {{ $labels.controller }}'s reconciliations of {{ $labels.kind }} fail.
          description: The controller's log gives the resource and the error.
  - name: apollo-resources
    rules:
      - alert: ApolloResourceStalled
        expr: max by (kind, resource_namespace, name, reason) (apollo_resource_stalled) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} needs a person: {{ $labels.reason }}."
          description: The message of the resource's Stalled condition says what to do.
      - alert: ApolloResourceNotReady
        expr: |
          max by (kind, resource_namespace, name) (apollo_resource_ready{kind=~"ApolloEnvironment|ApolloPortal"}) == 0
          unless on (kind, resource_namespace, name) apollo_resource_suspended
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} has not been ready for 30 minutes."
          description: The message of the resource's Ready condition says what it is waiting for.
      - alert: ApolloDatabaseDown
        expr: max by (kind, resource_namespace, name) (apollo_database_down) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} has lost its database."
          description: Nobody can publish. Do not restart the config service, which may be serving from its cache. The DatabaseReady condition names the cause.
      - alert: ApolloNoReadyConfigService
        expr: max by (resource_namespace, name) (apollo_config_service_ready_pods) == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Environment {{ $labels.resource_namespace }}/{{ $labels.name }} has no ready config service.
          description: Clients cannot read their configuration. The message of the environment's Ready condition says why.
      - alert: ApolloDatabaseMigrationFailed
        expr: max by (kind, resource_namespace, name) (apollo_database_migration_state{state="failed"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Database work for {{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} fails.
          description: The message of the resource's DatabaseReady condition says what to do.
      - alert: ApolloDatabaseJobSlow
        expr: time() - max by (kind, resource_namespace, name) (apollo_database_job_start_time_seconds) > 3600
        labels: {severity: info}
        annotations:
          summary: A database Job for {{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} has run for over an hour.
          description: A large table takes long to rebuild. Follow the Job's log.
      - alert: ApolloDatabaseIdsRunningOut
        expr: max by (kind, resource_namespace, name, table) (apollo_database_id_usage_ratio) >= 0.8
        labels: {severity: warning}
        annotations:
          summary: Table {{ $labels.table }} of {{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} has used {{ $value | humanizePercentage }} of its ids.
          description: Apollo can add no rows after the last id. The resource's status.database.warnings names the columns to widen.
      - alert: ApolloBackupOverdue
        expr: time() - max by (kind, resource_namespace, name) (apollo_backup_due_timestamp_seconds) > 3600
        labels: {severity: warning}
        annotations:
          summary: A scheduled backup of {{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} is over an hour late.
          description: Look at the resource's BackupReady condition and its newest ApolloBackup.
      - alert: ApolloWellKnownPassword
        expr: max by (kind, resource_namespace, name) (apollo_database_well_known_password) == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Portal {{ $labels.resource_namespace }}/{{ $labels.name }} has the password from Apollo's documentation.
          description: Change the password of the account apollo.
      - alert: ApolloContentNotApplied
        # A stalled resource has an alert of its own.
        expr: |
          max by (kind, resource_namespace, name) (apollo_resource_ready{kind=~"ApolloApp|ApolloConfig"}) == 0
          unless on (kind, resource_namespace, name) (apollo_resource_suspended or on (kind, resource_namespace, name) apollo_resource_stalled)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.name }} has been waiting for Apollo for 15 minutes."
          description: Apollo may not have what the spec asks for. The message of the resource's Ready condition says why.
      - alert: ApolloMirrorStale
        expr: time() - max by (kind, resource_namespace, name) (apollo_mirror_stale_since_timestamp_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The target of mirror {{ $labels.resource_namespace }}/{{ $labels.name }} has not followed Apollo for over 15 minutes.
          description: Pods read its last good content. The message of the mirror's Ready condition says why.
  # These need the metrics of Apollo's own pods, which a resource's `monitoring` switches on.
  - name: apollo-servers
    rules:
      - alert: ApolloReadsFailing
        expr: |
          sum by (namespace, job) (rate(http_server_requests_seconds_count{container="apollo", uri=~"/configs/.*|/configfiles/.*", status=~"5.."}[5m])
            or 0 * rate(http_server_requests_seconds_count{container="apollo", uri=~"/configs/.*|/configfiles/.*"}[5m]))
          / sum by (namespace, job) (rate(http_server_requests_seconds_count{container="apollo", uri=~"/configs/.*|/configfiles/.*"}[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of the reads from {{ $labels.job }} fail.
          description: Look at the environment's DatabaseReady condition, and at the config service's log.
      - alert: ApolloReadsSlow
        expr: |
          sum by (namespace, pod) (rate(http_server_requests_seconds_sum{container="apollo", uri=~"/configs/.*|/configfiles/.*"}[5m]))
          / sum by (namespace, pod) (rate(http_server_requests_seconds_count{container="apollo", uri=~"/configs/.*|/configfiles/.*"}[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Reads from {{ $labels.namespace }}/{{ $labels.pod }} take over a second on average.
          description: Apollo's Java client gives up after 5 seconds. Look at the pod's connection pool, heap and processor time.
      - alert: ApolloConnectionPoolExhausted
        expr: max by (namespace, pod) (hikaricp_connections_pending{container="apollo"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Threads of {{ $labels.namespace }}/{{ $labels.pod }} keep waiting for a connection to MySQL.
          description: MySQL is slow or away. More pods would add to its load.
      - alert: ApolloHeapNearlyFull
        expr: |
          max by (namespace, pod)
            (jvm_gc_live_data_size_bytes{container="apollo"} / jvm_gc_max_data_size_bytes{container="apollo"}) > 0.85
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The heap of {{ $labels.namespace }}/{{ $labels.pod }} is nearly full.
          description: The pod exits when its heap runs out. Raise its memory limit, or add pods to share the clients.
      - alert: ApolloTooManyClients
        expr: |
          max by (namespace, pod) (tomcat_connections_current_connections{container="apollo"}
            / tomcat_connections_config_max_connections{container="apollo"}) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Pod {{ $labels.namespace }}/{{ $labels.pod }} has used over 80% of its connections.
          description: At its limit, further clients wait without an answer. Add config service pods.
