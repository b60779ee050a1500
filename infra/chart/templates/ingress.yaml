{{- if .Values.ingress.enabled }}
{{- $host := (urlParse .Values.publicUrl).hostname }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "airfield.metadata" (list . "web") | nindent 2 }}
  {{- /* Without these, ingress-nginx refuses a bundle over 1 MiB, and gives up on a slow chart repository. */}}
  {{- $uploads := dict "nginx.ingress.kubernetes.io/proxy-body-size" "32m" "nginx.ingress.kubernetes.io/proxy-read-timeout" "300" }}
  annotations: {{ toJson (merge (dict) .Values.ingress.annotations $uploads) }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls: [{ hosts: [{{ quote $host }}], secretName: {{ quote . }} }]
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: { service: { name: {{ include "airfield.name" . }}-web, port: { name: http } } }
{{- end }}
