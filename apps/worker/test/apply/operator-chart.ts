import { packChart } from "@airfield/testkit/charts";
import { stringify } from "yaml";
import { helmHook, job } from "./helm-hooks.ts";
import { definition } from "./tenant.ts";

/** About 550 kB, nearly all of it descriptions, as in real operators. */
function largeDefinition(kind) {
  const crd = definition(kind);
  const { properties } = crd.spec.versions[0].schema.openAPIV3Schema.properties.spec;
  for (let index = 0; index < 500; index += 1) {
    const description = `Setting ${index} of a ${kind}. ${"It is passed on to each replica as it stands. ".repeat(23)}`;
    properties[`setting${index}`] = { type: "string", description };
  }
  return stringify(crd, { lineWidth: 0 });
}

export const definitions = Object.fromEntries([
  ...["Router", "Tunnel", "Peer", "Pool", "Zone", "Probe"].map((kind) => [`crds/${kind}.yaml`, largeDefinition(kind)]),
  ...["Report", "Alarm"].map((kind) => [`templates/${kind}.yaml`, largeDefinition(kind)]),
]);

const inRelease = ({ metadata: { namespace: _, ...metadata }, ...object }) => stringify({ ...object, metadata });
const account = (name) => ({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name } });
const events = ["install", "upgrade", "rollback", "delete"].flatMap((action) => [`pre-${action}`, `post-${action}`]);

const hooks = [
  helmHook(account("hook-runner"), events.join(), { weight: -5, policy: "hook-succeeded" }),
  ...events.map((event) => helmHook(job(`hook-${event}`), event, { policy: "hook-succeeded" })),
  // Of one weight, so that they show what decides next.
  helmHook(account("hook-z"), "pre-install,pre-upgrade", { weight: 10 }),
  helmHook(job("hook-a"), "pre-install,pre-upgrade", { weight: 10 }),
  helmHook(job("hook-test"), "test"),
];

const network = `apiVersion: v1
kind: ConfigMap
metadata: { name: network }
data:
  net-conf.json: {{ dict "Network" (required "podRange is required" .Values.podRange) | toJson | quote }}
  chart: {{ .Chart.Version }}
  release: {{ .Release.Namespace }}/{{ .Release.Name }}
  kubernetes: {{ .Capabilities.KubeVersion.Version }}
---
apiVersion: example.test/v1
kind: Pool
metadata: { name: pods }
spec: { setting0: {{ .Values.podRange }} }
`;

const operator = `apiVersion: apps/v1
kind: Deployment
metadata: { name: operator }
spec:
  replicas: 0
  selector: { matchLabels: { app: operator } }
  template:
    metadata: { labels: { app: operator } }
    spec:
      containers: [{ name: operator, image: "registry.example.test/operator:{{ .Chart.Version }}" }]
`;

/** Each version has one ConfigMap that the others lack. */
export function operatorChart(version) {
  return packChart("operator", version, {
    ...definitions,
    "templates/hooks.yaml": hooks.map(inRelease).join("---\n"),
    "templates/network.yaml": network,
    "templates/operator.yaml": operator,
    "templates/notes.yaml": inRelease({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: `only-${version}` } }),
  });
}
