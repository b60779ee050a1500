import type { KubernetesError } from "@airfield/k8s";

/** The API server's own words could quote a token's Secret: a webhook's refusal may say anything. */
export function safeCause({ status, message }: KubernetesError): string {
  const webhook = /webhook "[\w.-]+"/.exec(message)?.[0];
  return status === 0 ? message : `HTTP ${status}${webhook ? `, from the ${webhook}` : ""}`;
}
