# Graphwarden on one machine, with PostgreSQL. docs/deploy.md says which secrets to put in .env.
name: graphwarden

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: graphwarden
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, as the server that runs during the first start listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=graphwarden]
      interval: 2s
      retries: 30
    restart: unless-stopped

  graphwarden:
    image: graphwarden:0.1.0
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    command: [up, --config, /etc/graphwarden/graphwarden.yaml]
    environment:
      DATABASE_URL: postgresql://graphwarden:${POSTGRES_PASSWORD}@postgres/graphwarden
      GRAPHWARDEN_TOKENS: admin:operator=${OPERATOR_TOKEN:?Set it in .env}
      GRAPHWARDEN_METRICS_TOKEN: ${METRICS_TOKEN:?Set it in .env}
    volumes:
      - ./graphwarden.yaml:/etc/graphwarden/graphwarden.yaml:ro
      - state:/var/lib/graphwarden
    ports:
      - 127.0.0.1:7400:7400
      - 127.0.0.1:7401:7401
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      test:
        - CMD
        - node
        - --eval
        - "fetch('http://127.0.0.1:7400/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"
      interval: 5s
      start_period: 1m
    init: true
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    stop_grace_period: 45s
    restart: unless-stopped

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../helm/graphwarden/files/prometheus-rules.yaml:/etc/prometheus/rules.yaml:ro
    secrets: [metrics-token]
    ports:
      - 127.0.0.1:9090:9090
    restart: unless-stopped

secrets:
  metrics-token:
    environment: METRICS_TOKEN

volumes:
  postgres:
  state:
