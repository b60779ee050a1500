{{- $labels := merge (include "airfield.labels" (list . "monitoring") | fromYaml) .Values.monitoring.labels }}
{{- $metadata := dict "name" (include "airfield.name" .) "namespace" .Release.Namespace "labels" $labels }}

{{- if not .Values.monitoring.tokenSecret }}
{{- /* A token in keysSecret comes first, since a Prometheus may have it already. */}}
{{- $token := randAlphaNum 48 | b64enc }}
{{- range $name := list (include "airfield.metricsSecret" .) .Values.keysSecret }}
{{- $token = dig "data" "metrics-token" $token (lookup "v1" "Secret" $.Release.Namespace $name) }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "airfield.metadata" (list . "metrics") | nindent 2 }}
data: { metrics-token: {{ quote $token }} }
{{- end }}

{{- if .Values.monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{ toJson $metadata }}
spec:
  selector:
    matchLabels: {{ omit (include "airfield.selector" (list . "web") | fromYaml) "app.kubernetes.io/component" | toJson }}
    matchExpressions: [{ key: app.kubernetes.io/component, operator: In, values: [web, worker] }]
  podMetricsEndpoints:
    - port: http
      authorization: { credentials: { name: {{ include "airfield.metricsSecret" . | quote }}, key: metrics-token } }
{{- end }}

{{- with .Values.monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{ toJson $metadata }}
spec:
  groups: {{ (fromYaml .).groups | required "monitoring.rules: This is not the text of a rule file. Use --set-file." | toJson }}
{{- end }}

{{- with .Values.monitoring.dashboard }}
{{- $_ := (fromJson .).panels | required "monitoring.dashboard: This is not the text of a dashboard. Use --set-file." }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{ merge (dict "labels" (dict "grafana_dashboard" "1")) $metadata | toJson }}
data: {{ toJson (dict "airfield.json" .) }}
{{- end }}
