import { packChart } from "@airfield/testkit/charts";
import { org } from "./tenant.ts";

/** A password that no two renders share, and a ConfigMap of what the templates were told. */
export const shopTemplates = {
  "templates/keys.yaml": `apiVersion: v1
kind: Secret
metadata: { name: keys }
data: { password: {{ randAlphaNum 24 | b64enc | quote }} }`,
  "templates/seen.yaml": `apiVersion: v1
kind: ConfigMap
metadata: { name: seen }
data:
  release: "{{ .Release.Name }} {{ .Release.Revision }} {{ .Release.IsInstall }}"
  version: "{{ .Capabilities.KubeVersion.Minor }}"
  text: {{ .Values.text | default "" | quote }}`,
};

export async function chartWith(files) {
  return { archive: (await packChart("shop", "1.0.0", files)).archive.toString("base64") };
}

export async function createChart({ api }, name, files, more = {}) {
  return api.bundles.create.mutate({ org, name, chart: await chartWith(files), cluster: "shop", ...more });
}
