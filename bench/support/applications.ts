import type { JsonObject } from "@airfield/domain";

const rbac = "rbac.authorization.k8s.io";
const objectsPerNamespace = 100;

/** The ten objects of an ordinary small application. */
function application(name: string, namespace: string): JsonObject[] {
  const labels = { "app.kubernetes.io/name": name };
  const object = (apiVersion: string, kind: string, fields: JsonObject, suffix = ""): JsonObject => ({
    apiVersion,
    kind,
    metadata: { name: name + suffix, namespace, labels },
    ...fields,
  });
  const container: JsonObject = {
    name: "main",
    image: `registry.example.test/${name}:1`,
    ports: [{ name: "http", containerPort: 8080 }],
    envFrom: [{ configMapRef: { name } }, { secretRef: { name } }],
    readinessProbe: { httpGet: { path: "/ready", port: "http" } },
    resources: { requests: { cpu: "100m", memory: "64Mi" }, limits: { memory: "128Mi" } },
  };
  const selector = { matchLabels: labels };
  const template = { metadata: { labels }, spec: { serviceAccountName: name, containers: [container] } };
  const backend = { service: { name, port: { name: "http" } } };
  const route = { host: `${name}.example.test`, http: { paths: [{ path: "/", pathType: "Prefix", backend }] } };
  return [
    object("v1", "ServiceAccount", {}),
    object("v1", "ConfigMap", { data: { LOG_LEVEL: "info", PORT: "8080" } }),
    object("v1", "Secret", { stringData: { TOKEN: name.repeat(4) } }),
    object(`${rbac}/v1`, "Role", { rules: [{ apiGroups: [""], resources: ["configmaps"], verbs: ["get", "watch"] }] }),
    object(`${rbac}/v1`, "RoleBinding", {
      roleRef: { apiGroup: rbac, kind: "Role", name },
      subjects: [{ kind: "ServiceAccount", name, namespace }],
    }),
    object("v1", "Service", { spec: { selector: labels, ports: [{ name: "http", port: 80, targetPort: "http" }] } }),
    object("apps/v1", "Deployment", { spec: { selector, template } }),
    object("networking.k8s.io/v1", "Ingress", { spec: { rules: [route] } }),
    object("networking.k8s.io/v1", "NetworkPolicy", {
      spec: { podSelector: selector, ingress: [{ ports: [{ port: "http" }] }] },
    }),
    object("v1", "ConfigMap", { data: { "settings.ini": "key = value\n".repeat(80) } }, "-files"),
  ];
}

/** `count` objects, a multiple of 100, in an order that kubectl can apply. */
export function applications(count: number): JsonObject[] {
  return Array.from({ length: count / objectsPerNamespace }, (_, team) => {
    const namespace = `team-${team}`;
    const objects = Array.from({ length: 10 }, (_, index) => application(`app-${team}-${index}`, namespace)).flat();
    return [{ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } }, ...objects.slice(0, -1)];
  }).flat();
}
