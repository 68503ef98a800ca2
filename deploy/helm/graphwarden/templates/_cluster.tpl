{{/* The values of the cluster `name`, over the defaults, as YAML. */}}
{{- define "graphwarden.cluster" -}}
{{- $given := get .root.Values.clusters .name -}}
{{- $cluster := mergeOverwrite (deepCopy .root.Values.clusterDefaults) (deepCopy $given) (dict "name" .name) -}}
{{- $servers := $cluster.servers -}}
{{- $huge := eq $cluster.engine "hugegraph" -}}
{{- $at := printf "clusters.%s" .name -}}

{{- if eq (empty $servers.selector) (empty $servers.host) -}}
  {{- fail (printf "%s.servers needs either selector (the labels of the engine's pods) or host (the name of a headless Service)" $at) -}}
{{- end -}}
{{- if and $servers.masterSelector $servers.masterHost -}}
  {{- fail (printf "%s.servers takes masterSelector or masterHost, and not both" $at) -}}
{{- end -}}
{{- if and $huge (or $given.opensearch (dig "shield" "enabled" false $given)) -}}
  {{- fail (printf "%s: opensearch and shield are for JanusGraph" $at) -}}
{{- end -}}
{{- if and (not $huge) (or $servers.masterSelector $servers.masterHost $servers.gremlinPort) -}}
  {{- fail (printf "%s.servers: JanusGraph has no master, and no Gremlin port of its own" $at) -}}
{{- end -}}
{{- if and (not $huge) (dig "settings" "markers" "" $given) -}}
  {{- fail (printf "%s.settings.markers is for HugeGraph" $at) -}}
{{- end -}}
{{- if and (not $huge) $cluster.shield.enabled (not (and $cluster.opensearch $cluster.shield.password)) -}}
  {{- fail (printf "%s.shield needs a password, and %s.opensearch" $at $at) -}}
{{- end -}}

{{- $_ := set $servers "port" ($servers.port | default (ternary 8080 8182 $huge)) -}}
{{- $_ := set $cluster "agentToken" ($cluster.agentToken | default (dict "key" (printf "%s-agent-token" .name))) -}}
{{- toYaml $cluster -}}
{{- end -}}

{{/* The templates below take `root` and `cluster`, and give a part as graphwarden.container takes it. */}}

{{- define "graphwarden.agent" -}}
{{- $servers := .cluster.servers -}}
{{- $found := dict "root" .root "cluster" .cluster "namespace" $servers.namespace -}}
{{- $host := $servers.host | default (include "graphwarden.host" (merge (dict "part" "servers") $found)) -}}
part: agent
healthPort: 7406
args:
  - agent
  - --port=7406
  - --coordinator={{ include "graphwarden.coordinatorUrl" .root }}
  - --cluster={{ .cluster.name }}
  - --engine={{ .cluster.engine }}
  - {{ printf "--username=%s" .cluster.username | quote }}
  - --server=dns+{{ $servers.scheme }}://{{ $host }}:{{ $servers.port }}
  {{- if eq .cluster.engine "hugegraph" }}
  - --gremlin-port={{ $servers.gremlinPort | default 8182 }}
  {{- end }}
  {{- if or $servers.masterSelector $servers.masterHost }}
  - --master={{ $servers.scheme }}://{{ $servers.masterHost | default (include "graphwarden.host" (merge (dict "part" "master") $found)) }}:{{ $servers.port }}
  {{- end }}
  {{- if .cluster.agent.sidecar }}
  - --for={{ $servers.scheme }}://{{ ternary "[$(POD_IP)]" "$(POD_IP)" (contains ":" .root.Values.listenHost) }}:{{ $servers.port }}
  {{- end }}
secrets:
  GRAPHWARDEN_TOKEN: {{ toJson .cluster.agentToken }}
  GRAPHWARDEN_ENGINE_PASSWORD: {{ toJson .cluster.password }}
{{- end -}}

{{/* Sets the cluster's settings, before an agent can act on the defaults. */}}
{{- define "graphwarden.declare" -}}
part: declare
args:
  - cluster
  - declare
  - --coordinator={{ include "graphwarden.coordinatorUrl" .root }}
  - --cluster={{ .cluster.name }}
  - --engine={{ .cluster.engine }}
  {{- with .cluster.settings }}
  - --{{ if not .observe }}no-{{ end }}observe
  - --{{ if not .routeToUnknown }}no-{{ end }}route-to-unknown
  - --routing={{ .routing }}
  {{- end }}
  {{- if eq .cluster.engine "hugegraph" }}
  - --markers={{ .cluster.settings.markers }}
  {{- end }}
  - --timeout=5m
secrets:
  GRAPHWARDEN_TOKEN: {{ toJson .root.Values.operatorToken }}
{{- end -}}

{{- define "graphwarden.gateway" -}}
part: gateway
port: 7401
healthPort: 7402
args:
  - gateway
  - --port=7401
  - --metrics-port=7402
  - --coordinator={{ include "graphwarden.coordinatorUrl" .root }}
  - --cluster={{ .cluster.name }}
  - --engine={{ .cluster.engine }}
  - --data-dir=/var/lib/graphwarden
  - --workers={{ .cluster.gateway.workers }}
secrets:
  GRAPHWARDEN_TOKEN: {{ toJson .cluster.agentToken }}
{{- end -}}

{{- define "graphwarden.indexer" -}}
{{- $search := .cluster.opensearch -}}
part: indexer
healthPort: 7403
args:
  - indexer
  - --port=7403
  - --cluster={{ .cluster.name }}
  - --engine={{ .cluster.engine }}
  - {{ printf "--username=%s" .cluster.username | quote }}
env:
  GRAPHWARDEN_OPENSEARCH_URL: {{ join "," $search.urls | quote }}
  GRAPHWARDEN_OPENSEARCH_USERNAME: {{ toJson $search.username }}
secrets:
  DATABASE_URL: {{ toJson .root.Values.database }}
  GRAPHWARDEN_ENGINE_PASSWORD: {{ toJson .cluster.password }}
  GRAPHWARDEN_OPENSEARCH_PASSWORD: {{ toJson $search.password }}
{{- end -}}

{{- define "graphwarden.shield" -}}
{{- $search := .cluster.opensearch -}}
part: shield
port: 7404
healthPort: 7405
args:
  - shield
  - --port=7404
  - --metrics-port=7405
  - --cluster={{ .cluster.name }}
env:
  GRAPHWARDEN_OPENSEARCH_URL: {{ join "," $search.urls | quote }}
  GRAPHWARDEN_OPENSEARCH_USERNAME: {{ toJson $search.username }}
  GRAPHWARDEN_SHIELD_USERNAME: {{ toJson .cluster.shield.username }}
secrets:
  DATABASE_URL: {{ toJson .root.Values.database }}
  GRAPHWARDEN_OPENSEARCH_PASSWORD: {{ toJson $search.password }}
  GRAPHWARDEN_SHIELD_PASSWORD: {{ toJson .cluster.shield.password }}
{{- end -}}
