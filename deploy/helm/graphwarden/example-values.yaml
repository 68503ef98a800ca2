coordinator:
  publicUrl: https://graphwarden.example.com
  ingress: { enabled: true, tlsSecretName: graphwarden-example-com }

alerts:
  slack: { key: slack-url }

clusters:
  social:
    engine: hugegraph
    servers:
      # The labels of the engine's pods.
      selector: { app.kubernetes.io/name: hugegraph, app.kubernetes.io/component: server }
    password: { name: hugegraph-admin, key: password }

  fraud:
    engine: janusgraph
    servers:
      selector: { app.kubernetes.io/name: janusgraph }
      namespace: fraud
    password: { key: fraud-password }
    opensearch:
      urls: [https://opensearch.fraud.svc:9200]
      username: graphwarden
      password: { key: fraud-search-password }
    gateway: { replicas: 3, extraArgs: [--hold=10s] }
    shield: { enabled: true, password: { key: fraud-shield-password } }

monitoring: { podMonitor: true, rules: true, dashboard: true }
