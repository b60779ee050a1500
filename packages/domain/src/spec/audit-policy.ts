import { z } from "zod";
import type { ClusterSpec } from "./canonical.ts";
import { specLimits } from "./fields.ts";
import type { Findings } from "./findings.ts";
import type { ClusterSpecInput } from "./input.ts";
import { mergePatch, withSortedKeys } from "./json.ts";
import { strictFields, zodIssues } from "./zod-issues.ts";

const field = "spec.auditPolicy";
const texts = z.array(z.string()).optional();
const textMap = z.record(z.string(), z.string()).optional();
const omissions = {
  omitStages: z.array(z.enum(["RequestReceived", "ResponseStarted", "ResponseComplete", "Panic"])).optional(),
  omitManagedFields: z.boolean().optional(),
};

const groupResources = strictFields({
  group: z
    .string()
    .max(253)
    .regex(
      /^([a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*)?$/,
      'Name an API group without its version, such as "apps", or "" for the core group.',
    )
    .optional(),
  resources: texts,
  resourceNames: texts,
}).refine(({ resources, resourceNames }) => !resourceNames?.length || resources?.length, {
  path: ["resourceNames"],
  message: "Names need a resource to belong to. Add resources.",
});

const rule = strictFields({
  level: z.enum(["None", "Metadata", "Request", "RequestResponse"]),
  users: texts,
  userGroups: texts,
  verbs: texts,
  resources: z.array(groupResources).optional(),
  namespaces: texts,
  nonResourceURLs: z
    .array(z.string().regex(/^(\*|\/[^*]*\*?)$/, 'Start the path with "/", and use "*" only at its end.'))
    .optional(),
  ...omissions,
}).refine((given) => !given.nonResourceURLs?.length || !(given.resources?.length || given.namespaces?.length), {
  path: ["nonResourceURLs"],
  message: "A rule covers either URLs, or resources and namespaces. Split it in two.",
});

const policy = strictFields({
  apiVersion: z.literal("audit.k8s.io/v1").default("audit.k8s.io/v1"),
  kind: z.literal("Policy").default("Policy"),
  metadata: strictFields({ name: z.string().optional(), labels: textMap, annotations: textMap }).optional(),
  rules: z.array(rule).min(1),
  ...omissions,
});

export function readAuditPolicy(
  input: ClusterSpecInput["auditPolicy"],
  findings: Findings,
): ClusterSpec["auditPolicy"] {
  if (!input) return null;
  const withoutNulls = mergePatch({}, input);
  const { data, error } = policy.safeParse(withoutNulls);
  if (error) {
    findings.issues.push(...zodIssues(error, field));
    return null;
  }
  if (new TextEncoder().encode(JSON.stringify(data)).length > specLimits.auditPolicy) {
    findings.refuse(field, `A policy has at most ${specLimits.auditPolicy} bytes as JSON. Merge or remove rules.`);
  }
  return withSortedKeys(data);
}
