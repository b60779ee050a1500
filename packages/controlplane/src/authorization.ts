import type { JsonObject, RenderedFile } from "@airfield/domain";
import type { DenyRule } from "./deny-rule.ts";
import { jsonText, pathOf, reloadedFile } from "./files.ts";
import { accessGroup, accessGroupPrefix, mastersGroup, platformUserPrefix, platformUsers } from "./identities.ts";
import type { RenderInput } from "./input.ts";
import { kubeconfigDocument } from "./kubeconfig.ts";
import { pausedWrites } from "./pause-rule.ts";
import { beyondProbes, probeToken } from "./probe-access.ts";
import { refusalKubeconfig } from "./refusal-webhook.ts";
import { storageRules } from "./storage-rules.ts";
import { minorOf } from "./version.ts";

// Keeps each expression far below CEL's limit of 100,000 characters.
const namesPerRule = 500;

export const revokedReason = "Airfield has revoked this kubeconfig. Fetch a new one.";

/** A webhook authorizer has to name a kubeconfig, although a deny rule never gets as far as dialling. */
const denyKubeconfig: RenderedFile = reloadedFile(
  "deny.kubeconfig",
  jsonText(kubeconfigDocument("deny", { server: "https://127.0.0.1:1" }, {})),
);

const impersonatingPlatform: DenyRule = {
  name: "impersonation",
  when: `has(request.resourceAttributes) && request.resourceAttributes.verb == "impersonate" && (${[
    `request.resourceAttributes.name in ${JSON.stringify([mastersGroup, ...Object.values(platformUsers)])}`,
    `request.resourceAttributes.name.startsWith(${JSON.stringify(platformUserPrefix)})`,
  ].join(" || ")})`,
  reason: "Airfield does not let anyone act as the platform.",
};

/** The rules that come and go. */
export function passingRules({
  revokedAccessIds,
  revokedJoinTokenIds = [],
  accessEpoch,
  storageState,
  writesPaused,
}: Pick<
  RenderInput,
  "revokedAccessIds" | "revokedJoinTokenIds" | "accessEpoch" | "storageState" | "writesPaused"
>): DenyRule[] {
  return [
    ...revocations(revokedAccessIds),
    ...(accessEpoch ? [earlierEpochs(accessEpoch)] : []),
    ...joinTokens(revokedJoinTokenIds),
    ...storageRules(storageState),
    ...(writesPaused ? [pausedWrites] : []),
  ];
}

/** Those that the authorization file names. */
export function authorizerKubeconfigs(input: RenderInput): RenderedFile[] {
  return [denyKubeconfig, ...passingRules(input).flatMap(({ reason }) => refusalKubeconfig(input, reason) ?? [])];
}

/** What a tenant must not be able to undo, ahead of Node and RBAC. The API server reloads it. */
export function authorizationFile(input: RenderInput): RenderedFile {
  const { spec } = input;
  const passing = passingRules(input).flatMap((rule) => [...explainer(input, rule), denyAuthorizer(rule)]);
  const content = jsonText({
    // v1 arrived in 1.32. Staying on beta until 1.33 lets the old API server of an upgrade go on reloading the file.
    apiVersion: `apiserver.config.k8s.io/${minorOf(spec.version) <= 32 ? "v1beta1" : "v1"}`,
    kind: "AuthorizationConfiguration",
    authorizers: [
      denyAuthorizer(impersonatingPlatform),
      ...(probeToken(input) ? [{ type: "ABAC", name: "abac" }, denyAuthorizer(beyondProbes)] : []),
      ...passing,
      { type: "Node", name: "node" },
      { type: "RBAC", name: "rbac" },
    ],
  });
  return { ...reloadedFile("authorization.json", content), templated: true };
}

function earlierEpochs(accessEpoch: string): DenyRule {
  const [any, present] = [accessGroupPrefix, accessGroup(accessEpoch)].map((prefix) => JSON.stringify(prefix));
  return {
    name: "revoked-earlier",
    when: `request.groups.exists(group, group.startsWith(${any}) && !group.startsWith(${present}))`,
    reason: revokedReason,
  };
}

/** As many rules as it takes to name everyone. `when` gets a list in CEL. */
function rulesFor(names: string[], name: string, reason: string, when: (list: string) => string): DenyRule[] {
  const sorted = [...new Set(names)].sort();
  return Array.from({ length: Math.ceil(sorted.length / namesPerRule) }, (_, index) => {
    const share = sorted.slice(index * namesPerRule, (index + 1) * namesPerRule);
    return { name: `${name}-${index}`, when: when(JSON.stringify(share)), reason };
  });
}

function revocations(accessIds: readonly string[]): DenyRule[] {
  const when = (groups: string): string => `request.groups.exists(group, group in ${groups})`;
  return rulesFor(accessIds.map(accessGroup), "revoked", revokedReason, when);
}

function joinTokens(ids: readonly string[]): DenyRule[] {
  const users = ids.map((id) => `system:bootstrap:${id}`);
  return rulesFor(users, "join-tokens", "Airfield has revoked this join token.", (list) => `request.user in ${list}`);
}

// A false condition skips the authorizer. Otherwise the second one fails to evaluate, which under `Deny` refuses the
// request at once with the reason in the error, and with no port that another process could answer on.
function denyAuthorizer({ name, when, reason }: DenyRule): JsonObject {
  return webhook(name, "Deny", denyKubeconfig, [when, `{'': true}['${reason}']`]);
}

// kubectl with no cache asks for this first, and prints a 403 there as "unknown". It does print the text of a 500.
const notDiscovery = '!has(request.nonResourceAttributes) || request.nonResourceAttributes.path != "/api"';

/** Only a request that is going to be refused meets the condition, so no other ever waits for a worker. */
function explainer(input: RenderInput, { name, when, reason }: DenyRule): JsonObject[] {
  const kubeconfig = refusalKubeconfig(input, reason);
  return kubeconfig ? [webhook(`${name}-refusal`, "NoOpinion", kubeconfig, [when, notDiscovery])] : [];
}

function webhook(name: string, failurePolicy: string, kubeconfig: RenderedFile, conditions: string[]): JsonObject {
  return {
    type: "Webhook",
    name: `airfield-${name}`,
    webhook: {
      timeout: "1s",
      failurePolicy,
      subjectAccessReviewVersion: "v1",
      matchConditionSubjectAccessReviewVersion: "v1",
      connectionInfo: { type: "KubeConfigFile", kubeConfigFile: pathOf(kubeconfig) },
      matchConditions: conditions.map((expression) => ({ expression })),
    },
  };
}
