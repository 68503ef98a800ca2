# What Graphwarden cannot report by itself. The scrape job's name must hold "graphwarden".
groups:
  - name: graphwarden
    rules:
      - alert: GraphwardenCoordinatorsDown
        expr: absent(graphwarden_coordinator_revision)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No coordinator can be scraped.
          description: >-
            Graphwarden sends no alerts, and creates and schema writes get 503. Gateways go on routing.
            Start a coordinator. If one runs, check the scrape's metrics token.

      - alert: GraphwardenPartDown
        expr: up{job=~".*graphwarden.*"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} cannot be scraped.'
          description: Read its log. If it runs, check the scrape's metrics token.

      - alert: GraphwardenDatabaseUnreachable
        expr: min(graphwarden_coordinator_state_age_seconds) > 30
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No coordinator has reached PostgreSQL for {{ $value | humanizeDuration }}.
          description: >-
            The API answers 503, and index work waits. Restore PostgreSQL; no part needs a restart.

      - alert: GraphwardenDeliveryFailing
        expr: |
          sum by (destination) (increase(graphwarden_coordinator_delivery_failures_total[10m])) > 0
          unless
          sum by (destination) (increase(graphwarden_coordinator_deliveries_total[10m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The destination {{ $labels.destination }} takes no alerts.
          description: The coordinator's log has its answer. Alerts are sent when it is back.

      - alert: GraphwardenGatewayErrors
        expr: |
          sum by (cluster) (rate(graphwarden_gateway_requests_total{code="5xx"}[5m]))
          /
          sum by (cluster) (rate(graphwarden_gateway_requests_total[5m])) > 0.05
          and
          sum by (cluster) (rate(graphwarden_gateway_requests_total{code="5xx"}[5m])) > 0.1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value | humanizePercentage }} of the requests to {{ $labels.cluster }} fail.'
          description: >-
            The dashboard's overview shows whether replicas are ready. If they are, the errors are
            the engine's own, so read its log.

      - alert: GraphwardenGatewayHolding
        expr: min_over_time(graphwarden_gateway_held_requests[5m]) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Requests keep waiting in the gateway {{ $labels.instance }}.
          description: A graph has no ready replica, or schema writes are queueing. See the dashboard's failures.

      - alert: GraphwardenGatewayCannotSave
        expr: increase(graphwarden_gateway_table_save_failures_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: The gateway {{ $labels.instance }} cannot save its routing table.
          description: After a restart it could not route without a coordinator. Check its data folder.

      - alert: GraphwardenShieldCannotQueue
        expr: graphwarden_shield_database_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The shield {{ $labels.instance }} cannot reach PostgreSQL.
          description: Writes to deferred indexes cannot be queued there. Restore its way to PostgreSQL.

      # A coordinator with a destination of its own sends these itself, with their details, and keeps silences.
      - alert: GraphwardenAlertOpen
        expr: |
          max by (cluster, kind, severity) (graphwarden_coordinator_open_alerts) > 0
          unless on ()
          graphwarden_coordinator_delivery_leader{destination!~"heartbeat.*"}
        annotations:
          summary: '{{ $labels.cluster }} has {{ $value }} open of the kind {{ $labels.kind }}.'
          description: The dashboard's alerts say where, and what to do.
