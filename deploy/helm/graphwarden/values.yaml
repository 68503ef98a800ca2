# example-values.yaml shows a cluster of each engine.

image:
  # No image is published: build deploy/Dockerfile, push it, and name it here.
  repository: graphwarden
  # The default is the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

# Pods read secrets at their start, so restart them after a change.
# The values hold no secret. A reference is {key} in the Secret named here, or {name, key} in another.
secretName: graphwarden
# PostgreSQL's address, with its password.
database: { key: database-url }
# Signs in to the dashboard as `admin`.
operatorToken: { key: operator-token }
metricsToken: { key: metrics-token }

# References to the addresses: alertmanager, slack, webhook and heartbeat.
alerts: {}

# '::' where pods have only IPv6.
listenHost: 0.0.0.0
clusterDomain: cluster.local
logLevel: info

tls:
  # Without secretName, the chart makes a certificate for the coordinator. False sends tokens in clear.
  # It lasts ten years, and an upgrade keeps it. To renew it, delete the Secret graphwarden-tls and upgrade.
  # An Ingress must speak HTTPS to the Service, which the chart sets for ingress-nginx.
  generate: true
  # A Secret of the type kubernetes.io/tls, whose certificate has the names of the parts' Services.
  secretName: ''
  parts: [coordinator, gateway]
  # A reference to authorities in PEM, which every part trusts besides the system's.
  # It needs secretName, or generate: false.
  ca: {}

# For every pod. A part's own section may set any of these again.
pod:
  resources:
    requests: { cpu: 100m, memory: 256Mi }
  annotations: {}
  labels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ''
  securityContext:
    runAsNonRoot: true
    seccompProfile: { type: RuntimeDefault }
  extraEnv: []

coordinator:
  replicas: 2
  # Where people open the dashboard. The Ingress takes its host from this.
  publicUrl: ''
  # The Hosts that requests may use, besides the Service's names and IP addresses.
  allowHosts: []
  extraArgs: []
  service: { type: ClusterIP, annotations: {} }
  ingress:
    enabled: false
    className: ''
    annotations: {}
    tlsSecretName: ''

# By name. Each starts from clusterDefaults, and also takes:
#   engine                      hugegraph or janusgraph
#   servers.selector            the labels of the engine's pods; servers.namespace if it is not the release's
#   servers.host                in their place, your own headless Service, with publishNotReadyAddresses
#   servers.port, .gremlinPort  8080 for HugeGraph and 8182 for JanusGraph; 8182, for HugeGraph alone
#   servers.masterSelector      or .masterHost: HugeGraph's master, if the agents are not to ask the servers
#   password                    a reference to that of the engine's administrator
#   agentToken                  a reference to 32 or more random characters; the default key is NAME-agent-token
#   opensearch                  urls, username and password, for JanusGraph's mixed indexes
#   agent, gateway, indexer and shield each take extraArgs and pod; those with a Service, service and allowHosts
clusters: {}

clusterDefaults:
  servers:
    scheme: http
  username: admin
  # The agent's pod applies these each time that it is created, before any agent acts.
  settings:
    observe: false
    routeToUnknown: false
    routing: balanced
    # For HugeGraph alone.
    markers: all
  agent:
    # True runs no agent here, and renders a patch that adds one to each of the engine's pods.
    # It restarts them, and needs Kubernetes 1.29 and the Secrets in their namespace:
    #   kubectl get configmap graphwarden-NAME-sidecar -o 'jsonpath={.data.patch\.yaml}' > patch.yaml
    #   kubectl patch deployment ENGINE --patch-file patch.yaml
    sidecar: false
  gateway:
    replicas: 2
    # Processes in each pod. Each can use a core, and holds a copy of the routing table.
    workers: 1
    service: { type: ClusterIP }
  # It runs for a JanusGraph cluster that has `opensearch`.
  indexer:
    replicas: 2
  shield:
    enabled: false
    replicas: 2
    username: janusgraph

monitoring:
  # These two need the Prometheus operator.
  podMonitor: false
  rules: false
  # A ConfigMap, for Grafana's dashboard sidecar.
  dashboard: false
  # What your Prometheus selects monitors and rules by.
  labels: {}
