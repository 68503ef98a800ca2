# yaml-language-server: $schema=../config.schema.json
database: { env: DATABASE_URL }

coordinator:
  port: 7400
  publicUrl: https://graphwarden.example.com
  lease: 15s

alerts:
  alertmanager:
    - http://alertmanager.example.com:9093
  slack:
    - env: SLACK_WEBHOOK_URL

clusters:
  social:
    engine: hugegraph
    servers:
      - http://hugegraph-1.example.com:8080
      - http://hugegraph-2.example.com:8080
    password: { env: SOCIAL_PASSWORD }
    gateway: { port: 7401 }
    metricsPort: 9410

  fraud:
    engine: janusgraph
    servers:
      - dns+http://janusgraph.example.com:8182
    username: warden
    password: { file: /run/secrets/fraud-password }
    opensearch:
      urls: [https://search.example.com:9200]
      username: warden
      password: { env: FRAUD_SEARCH_PASSWORD }
    gateway: { port: 7411, hold: 10s }
    shield: { port: 7414 }
    metricsPort: 9420

  scratch:
    engine: builtin
    sample: false
    gateway: { port: 7421 }
