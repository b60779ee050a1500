{{- $migration := list . "migration" -}}
# Runs before any pod of the new version. If it fails, Helm changes nothing else, and the Job is kept for its log.
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "airfield.metadata" $migration | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 1
  activeDeadlineSeconds: {{ int .Values.migration.timeoutSeconds }}
  template:
    metadata:
      {{- include "airfield.podMetadata" $migration | nindent 6 }}
    spec:
      {{- include "airfield.pod" $migration | nindent 6 }}
      restartPolicy: Never
      containers:
        - args: [lib/setup.js, migrate{{ with .Values.migration.restoredFrom }}, --restored-from, {{ quote . }}{{ end }}]
          {{- include "airfield.container" $migration | nindent 10 }}
