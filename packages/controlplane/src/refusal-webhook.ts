// An API server answers 403 with a reason only when a webhook has given one. So each deny rule is first put to a
// worker, which repeats the reason that it finds in the URL. If none answers, the rule itself still refuses.
import { hostPort, type JsonObject, type RenderedFile } from "@airfield/domain";
import { trustBundle } from "@airfield/pki";
import { base64, jsonText, startFile } from "./files.ts";
import type { RenderInput } from "./input.ts";
import { kubeconfigDocument } from "./kubeconfig.ts";

export const refusalHostname = "refusals.airfield.internal";

/** It is read only with the rules, so its name follows its content. That name sorts ahead of theirs, and is written first. */
export function refusalKubeconfig(input: RenderInput, reason: string): RenderedFile | undefined {
  if (input.refuser === undefined) return undefined;
  const cluster = {
    server: `https://${hostPort(input.refuser.host, input.refuser.port)}/${Buffer.from(reason).toString("base64url")}`,
    "tls-server-name": refusalHostname,
    "certificate-authority-data": base64(trustBundle(Object.fromEntries(input.trust["people-ca"].entries()))),
  };
  return startFile("answer.kubeconfig", jsonText(kubeconfigDocument("answer", cluster, {})));
}

export function refusalReview(path: string): JsonObject {
  const reason = Buffer.from(/[\w-]+/.exec(path)?.[0] ?? "", "base64url").toString();
  const status = { allowed: false, denied: true, reason };
  return { apiVersion: "authorization.k8s.io/v1", kind: "SubjectAccessReview", status };
}
