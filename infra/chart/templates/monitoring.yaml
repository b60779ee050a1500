{{- $labels := merge (include "airfield.labels" (list . "monitoring") | fromYaml) .Values.monitoring.labels }}
{{- $metadata := dict "name" (include "airfield.name" .) "namespace" .Release.Namespace "labels" $labels }}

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
      authorization: { credentials: { name: {{ quote .Values.keysSecret }}, key: metrics-token } }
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
