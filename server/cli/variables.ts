/** The environment variables that stand for no flag. Secrets are here, to keep them off command lines. */
export const VARIABLES: Record<string, string> = {
  DATABASE_URL:
    'PostgreSQL 15 or later, as psql takes it, with sslmode, sslrootcert, sslcert, sslkey, sslpassword, options and several hosts',
  GRAPHWARDEN_TOKEN: "The caller's API token",
  GRAPHWARDEN_TOKENS: "A coordinator's supplied tokens, each as NAME:ROLE[:CLUSTER]=SECRET",
  GRAPHWARDEN_METRICS_TOKEN: 'The bearer token that opens /metrics, and nothing else',
  GRAPHWARDEN_ENGINE_PASSWORD: "The password of the stock engine's administrator",
  GRAPHWARDEN_OPENSEARCH_URL: 'OpenSearch or Elasticsearch, with commas between nodes',
  GRAPHWARDEN_OPENSEARCH_USERNAME: 'For basic authentication there',
  GRAPHWARDEN_OPENSEARCH_PASSWORD: 'Its password',
  GRAPHWARDEN_OPENSEARCH_API_KEY: "In place of both, Elasticsearch's key in the form `encoded`",
  GRAPHWARDEN_OPENSEARCH_CA_FILE: "PEM certificates to trust there, in place of Node's own",
  GRAPHWARDEN_OPENSEARCH_TIMEOUT: 'The deadline of each call there: 20s, and at most 1m',
  GRAPHWARDEN_SHIELD_USERNAME:
    'What callers must send to the shield, if not the name of its engine',
  GRAPHWARDEN_SHIELD_PASSWORD: 'Its password, which is required beyond loopback',
  GRAPHWARDEN_ALERTMANAGER_URL: 'Gets alerts and the heartbeat. Name every member, with commas',
  GRAPHWARDEN_SLACK_URL: 'Incoming webhooks that get alerts',
  GRAPHWARDEN_WEBHOOK_URL: 'Gets one JSON POST when an alert fires, and one when it resolves',
  GRAPHWARDEN_HEARTBEAT_URL: 'Gets only the heartbeat, for a service that pages when it stops',
  GRAPHWARDEN_LOG_LEVEL:
    'One of debug, info, warn and error. The default is info, and warn under `up`',
  NODE_EXTRA_CA_CERTS: 'A PEM file of private authorities to trust',
};
