// A match condition cannot tell the time, but it can ask RBAC. So a bypass holds only while a role and its binding
// exist, and those are stored under an etcd lease: they end with no worker, and no webhook sees them come or go.
import type { JsonObject } from "@airfield/domain";

const rbacGroup = "rbac.authorization.k8s.io";
const [namespace, name] = ["kube-system", "airfield-recovery-window"];
const [group, resource, verb] = ["airfield.internal", "recoverywindows", "use"];

/** CEL for an admission match condition. */
export const whilePermitted: string = `authorizer.serviceAccount("${namespace}", "${name}").group("${group}").resource("${resource}").namespace("${namespace}").check("${verb}").allowed()`;

/** The objects as an API server stores them, by their key. */
export function permitEntries(prefix: string, window: { id: string; expiresAt: Date }): Record<string, string> {
  const entry = (kind: string, content: JsonObject): [string, string] => {
    const metadata = {
      name,
      namespace,
      uid: `${window.id}-${kind.toLowerCase()}`,
      labels: { "app.kubernetes.io/managed-by": "airfield" },
      annotations: { [`${group}/expires-at`]: window.expiresAt.toISOString() },
    };
    const object = { apiVersion: `${rbacGroup}/v1`, kind, metadata, ...content };
    return [`${prefix}${kind.toLowerCase()}s/${namespace}/${name}`, JSON.stringify(object)];
  };
  return Object.fromEntries([
    entry("Role", { rules: [{ apiGroups: [group], resources: [resource], verbs: [verb] }] }),
    entry("RoleBinding", {
      roleRef: { apiGroup: rbacGroup, kind: "Role", name },
      subjects: [{ kind: "ServiceAccount", namespace, name }],
    }),
  ]);
}
