import { expect, it } from "vitest";
import { returningAccess } from "../src/backups/access.ts";

function stored(kind, name, { namespace = "", uid = "one", labels = {}, annotations = {}, ...rest } = {}) {
  return { kind, metadata: { name, namespace, uid, labels, annotations }, subjects: [], ...rest };
}

function binding(role, users, more) {
  const subjects = users.map((name) => ({ kind: "User", name }));
  return stored("ClusterRoleBinding", "team", { roleRef: { kind: "ClusterRole", name: role }, subjects, ...more });
}

const stock = { labels: { "kubernetes.io/bootstrapping": "rbac-defaults" } };
const role = (verb, more) => stored("Role", "reader", { rules: [{ verbs: [verb] }], ...more });
const account = (name, more) => stored("ServiceAccount", name, { namespace: "shop", ...more });
const token = stored("Secret", "ci-token", {
  type: "kubernetes.io/service-account-token",
  annotations: { "kubernetes.io/service-account.name": "ci" },
});

it.each([
  ["a deleted binding", binding("admin", ["ann"]), undefined, "admin for User ann"],
  ["a removed subject", binding("admin", ["ann", "bo"]), binding("admin", ["bo"]), "admin for User ann"],
  ["a subject with another role now", binding("admin", ["ann"]), binding("view", ["ann"]), "admin for User ann"],
  ["a subject of a stock binding", binding("admin", ["ann"], stock), binding("admin", [], stock), "admin for User ann"],
  ["a binding that has only gained subjects", binding("admin", ["bo"]), binding("admin", ["ann", "bo"]), undefined],
  ["a role that was narrowed", role("*"), role("get"), "its former rules"],
  ["a stock role of another version", role("*", stock), role("get", stock), undefined],
  ["an account that was made anew to end its tokens", account("ci"), account("ci", { uid: "two" }), ""],
  ["an account that is still there", account("ci"), account("ci"), undefined],
  ["a deleted token", token, undefined, "a token of ci"],
  ["a deleted Secret of another type", stored("Secret", "password", { type: "Opaque" }), undefined, undefined],
])("says what returns with %s", (_, inBackup, present, detail) => {
  expect(returningAccess(inBackup, present, true)?.detail).toBe(detail);
});

it("lists all but what every cluster has when there is nothing to compare with", () => {
  const objects = [account("ci"), account("default"), account("job", { namespace: "kube-system" }), role("get"), token];
  const listed = [...objects, binding("admin", ["ann"], stock)].map((one) => returningAccess(one, undefined, false));
  expect(listed.flatMap((one) => one?.name ?? [])).toEqual(["ci", "ci-token"]);
});
