{{/* These take the root. This one is not empty when the chart makes the coordinator's certificate. */}}
{{- define "graphwarden.generates" -}}
{{- if and .Values.tls.generate (not .Values.tls.secretName) -}}
  {{- if .Values.tls.ca -}}
    {{- fail "tls.ca needs tls.secretName, as a part reads one file of authorities. Give a certificate that one of them signed, or set tls.generate=false" -}}
  {{- end -}}
true
{{- end -}}
{{- end -}}

{{/* The data of its Secret, as YAML. It is made once, and an upgrade keeps it. */}}
{{- define "graphwarden.certificate" -}}
{{- if not .Values.tls.made -}}
  {{- $data := (lookup "v1" "Secret" .Release.Namespace (include "graphwarden.name" (dict "root" . "part" "tls"))).data -}}
  {{- if not $data -}}
    {{- $part := dict "root" . "part" "coordinator" -}}
    {{- $name := include "graphwarden.name" $part -}}
    {{- $names := list $name (printf "%s.%s" $name .Release.Namespace) (printf "%s.%s.svc" $name .Release.Namespace) (include "graphwarden.host" $part) "localhost" -}}
    {{- $ca := genCA "graphwarden" 3650 -}}
    {{- $signed := genSignedCert $name (list "127.0.0.1") $names 3650 $ca -}}
    {{- $data = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $signed.Cert) "tls.key" (b64enc $signed.Key) -}}
  {{- end -}}
  {{- $_ := set .Values.tls "made" $data -}}
{{- end -}}
{{- toYaml .Values.tls.made -}}
{{- end -}}
