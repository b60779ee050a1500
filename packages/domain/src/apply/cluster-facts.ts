import { fieldPath, refuseField } from "../errors.ts";
import type { JsonObject, JsonValue } from "../events.ts";
import { bareHost, type ClusterSpec, closestWord, familyOf, quoted } from "../spec/index.ts";

/** What a chart's values can say of the cluster, each as `<<cluster.NAME>>`. */
export const clusterFacts = {
  name: "The cluster's name",
  version: "Its Kubernetes version, such as 1.34.3",
  podCidr: "The first pod range",
  podCidrs: "The pod ranges, as a list",
  podCidrIpv4: "The IPv4 pod range, or empty text",
  podCidrIpv6: "The IPv6 pod range, or empty text",
  serviceCidr: "The first service range",
  serviceCidrs: "The service ranges, as a list",
  serviceCidrIpv4: "The IPv4 service range, or empty text",
  serviceCidrIpv6: "The IPv6 service range, or empty text",
  hasIpv4: "Whether pods have IPv4 addresses",
  hasIpv6: "Whether pods have IPv6 addresses",
  dnsServiceIp: "The first address of the cluster's DNS",
  clusterDomain: "The DNS domain, such as cluster.local",
  endpoint: "The API server's URL, as nodes dial it",
  endpointHost: "The host of that URL",
  endpointPort: "The port of that URL, as a number",
  kubeProxy: "Whether the kube-proxy add-on is on",
  noKubeProxy: "Whether the kube-proxy add-on is off",
} as const;

export type FactName = keyof typeof clusterFacts;
export type ClusterFacts = Record<FactName, string | number | boolean | string[]>;

// Values hold {{ }}, ${ } and $( ) for other programs, and braces would need quotes in YAML.
const reference = /<< *cluster\.([\w.-]{1,80}) *>>/g;

export function factsOf(cluster: { name: string; spec: ClusterSpec; version: string; endpoint: string }): ClusterFacts {
  const { name, spec, version, endpoint } = cluster;
  const { podCidrs, serviceCidrs, dnsServiceIps, clusterDomain } = spec.network;
  const { hostname, port } = new URL(endpoint);
  const pods = Object.groupBy(podCidrs, familyOf);
  const services = Object.groupBy(serviceCidrs, familyOf);
  return {
    name,
    version,
    podCidr: podCidrs[0] ?? "",
    podCidrs: [...podCidrs],
    podCidrIpv4: pods.IPv4?.[0] ?? "",
    podCidrIpv6: pods.IPv6?.[0] ?? "",
    serviceCidr: serviceCidrs[0] ?? "",
    serviceCidrs: [...serviceCidrs],
    serviceCidrIpv4: services.IPv4?.[0] ?? "",
    serviceCidrIpv6: services.IPv6?.[0] ?? "",
    hasIpv4: pods.IPv4 !== undefined,
    hasIpv6: pods.IPv6 !== undefined,
    dnsServiceIp: dnsServiceIps[0] ?? "",
    clusterDomain,
    endpoint,
    endpointHost: bareHost(hostname),
    endpointPort: Number(port || 443),
    kubeProxy: spec.addons.kubeProxy.enabled,
    noKubeProxy: !spec.addons.kubeProxy.enabled,
  };
}

function knownFact(name: string, path: PropertyKey[]): FactName {
  if (Object.hasOwn(clusterFacts, name)) return name as FactName;
  const names = Object.keys(clusterFacts);
  const closest = closestWord(name, names);
  const advice = closest ? `Did you mean ${closest}?` : `Use one of ${names.join(", ")}.`;
  throw refuseField("values", `${fieldPath(path)}: A cluster has no fact ${quoted(name)}. ${advice}`);
}

/** A fact that is a whole string keeps its type. Within text it becomes text, a list joined by commas. */
export function withFacts(values: JsonObject, facts: ClusterFacts): JsonObject {
  const inText = (text: string, path: PropertyKey[]): string =>
    text.replace(reference, (_, name: string) => String(facts[knownFact(name, path)]));

  function filled(value: JsonValue, path: PropertyKey[]): JsonValue {
    if (typeof value === "string") {
      const [first] = value.matchAll(reference);
      return first?.[0] === value ? facts[knownFact(first[1] ?? "", path)] : inText(value, path);
    }
    if (Array.isArray(value)) return value.map((item, index) => filled(item, [...path, index]));
    if (value === null || typeof value !== "object") return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [inText(key, [...path, key]), filled(item, [...path, key])]),
    );
  }
  return filled(values, []) as JsonObject;
}

export function factsUsed(values: JsonObject, facts: ClusterFacts): Partial<ClusterFacts> {
  const named = new Set(Array.from(JSON.stringify(values).matchAll(reference), ([, name]) => name));
  return Object.fromEntries(Object.entries(facts).filter(([name]) => named.has(name)));
}
