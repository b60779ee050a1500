import { KubernetesError } from "@airfield/k8s";
import { packChart } from "../src/archive.ts";
import { chartLimits } from "../src/limits.ts";
import { renderChart } from "../src/render/render.ts";

type Files = Record<string, string | Uint8Array>;

export const chartYaml = (name = "shop", more = "") => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`;

export const chartOf = (files: Files) => packChart(Object.entries({ "Chart.yaml": chartYaml(), ...files }));

/** A template of one ConfigMap, with the value of each expression. */
export function showing(expressions: Record<string, string>) {
  const lines = Object.entries(expressions).map(([key, expression]) => `  ${key}: {{ ${expression} | toJson }}\n`);
  return {
    "templates/shown.yaml": `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: shown }\ndata:\n${lines.join("")}`,
  };
}

export async function render(files: Files, { revision = 1, limits = {}, ...more } = {}) {
  const release = { name: "shop", namespace: "store", revision };
  const input = { owner: "test", archive: await chartOf(files), values: {}, release, version: "1.33.4", ...more };
  const { objects, warnings } = await renderChart(input, { ...chartLimits, ...limits });
  return { objects, warnings, shown: objects.find(({ metadata }) => metadata.name === "shown")?.data };
}

export const refusal = (...given: Parameters<typeof render>) =>
  render(...given).then(
    () => Promise.reject(new Error("It rendered.")),
    (error) => error,
  );

/** Answers each path with its entry, or throws that. */
export function standInApi(answers: Record<string, object> = {}) {
  const resources = [
    { name: "secrets", kind: "Secret", namespaced: true },
    { name: "configmaps", kind: "ConfigMap", namespaced: true },
    { name: "services", kind: "Service", namespaced: true },
    { name: "namespaces", kind: "Namespace", namespaced: false },
  ];
  const all = { "/api/v1": { resources }, ...answers };
  const asked: string[] = [];
  return {
    asked,
    apiVersions: async () =>
      Object.keys(all).flatMap((path) => /^\/(?:api|apis(?=\/.*\/))\/([^/]+(?:\/v[^/]+)?)$/.exec(path)?.[1] ?? []),
    async text({ path }) {
      asked.push(path);
      const answer = all[path] ?? new KubernetesError(404, "NotFound", "not found");
      if (answer instanceof Error) throw answer;
      return JSON.stringify(answer);
    },
  };
}

export function crd(kind: string, scope = "Namespaced", description = "") {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: "object", description, "x-kubernetes-preserve-unknown-fields": true } };
  return JSON.stringify({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.shop.example.test` },
    spec: {
      group: "shop.example.test",
      names: { kind, plural },
      scope,
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  });
}
