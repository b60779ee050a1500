import type { FieldIssue } from "../errors.ts";
import type { ClusterSpec } from "../spec/canonical.ts";
import type { KubernetesSettings } from "./settings.ts";

export const noKonnectivity: FieldIssue = {
  field: "spec.addons.konnectivity.enabled",
  message: "Control planes that run as pods have no Konnectivity server. Turn it off, or use the region local.",
};

export const noAllowList: FieldIssue = {
  field: "spec.endpoint.allowedCidrs",
  message: "This region serves on node ports, which hide the client's address. Leave it empty, or use another region.",
};

/** What a spec asks for that a management cluster with these settings cannot do. */
export function unsupportedOnKubernetes(spec: ClusterSpec, { service }: KubernetesSettings): FieldIssue[] {
  return [
    ...(spec.addons.konnectivity.enabled ? [noKonnectivity] : []),
    ...(spec.endpoint.allowedCidrs.length > 0 && service.type === "NodePort" ? [noAllowList] : []),
  ];
}
