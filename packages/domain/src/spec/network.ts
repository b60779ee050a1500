import { readAddress } from "./address.ts";
import {
  addressAt,
  addressBits,
  contains,
  familyOf,
  firstAddress,
  lastAddress,
  overlap,
  prefixLength,
  readCidr,
} from "./cidr.ts";
import { type Findings, refusal, type Warn } from "./findings.ts";
import type { ClusterSpecInput } from "./input.ts";
import { isIpAddress, readHost, refuseReserved } from "./names.ts";

const defaults = { serviceCidrs: "10.96.0.0/16", podCidrs: "10.244.0.0/16" } as const;
const prefixLimits = {
  serviceCidrs: { IPv4: [12, 29], IPv6: [108, 125] },
  podCidrs: { IPv4: [8, 30], IPv6: [32, 126] },
} as const;
const unroutable = ["0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/4", "::/64", "fe80::/10", "ff00::/8"];
const maxDomainLength = 253 - "kubernetes.default.svc.".length;

/** Gives null when a range was refused, since nothing can be checked against the rest. */
export function readNetwork(input: ClusterSpecInput["network"], findings: Findings): ClusterSpecInput["network"] {
  const clusterDomain = findings.read("spec.network.clusterDomain", input?.clusterDomain, readClusterDomain);
  const serviceCidrs = readRanges("serviceCidrs", input?.serviceCidrs, findings);
  const podCidrs = readRanges("podCidrs", input?.podCidrs, findings);
  const dnsServiceIps = serviceCidrs && readDnsAddresses(input?.dnsServiceIps, serviceCidrs, findings);
  if (serviceCidrs === undefined || podCidrs === undefined || dnsServiceIps === undefined) return null;

  for (const [index, services] of serviceCidrs.entries()) {
    const family = familyOf(services);
    const pods = podCidrs.find((range) => familyOf(range) === family);
    if (pods === undefined) {
      const cause = `The service range ${services} is ${family}, but no pod range is.`;
      findings.refuse("spec.network.podCidrs", `${cause} Add one, or change serviceCidrs.`);
    } else if (overlap(services, pods)) {
      const field = input?.podCidrs?.length ? `podCidrs[${podCidrs.indexOf(pods)}]` : `serviceCidrs[${index}]`;
      const cause = `The pod range ${pods} overlaps the service range ${services}.`;
      findings.refuse(`spec.network.${field}`, `${cause} Move one of them.`);
    }
  }
  const orderedPods = inFamilyOrder(podCidrs, serviceCidrs);
  if (orderedPods[0] !== podCidrs[0]) {
    findings.warn("spec.network.podCidrs", `${orderedPods[0]} is put first, to match the first service range.`);
  }
  return { serviceCidrs, podCidrs: orderedPods, dnsServiceIps, clusterDomain };
}

/** The first service range decides the cluster's primary family. */
function inFamilyOrder(list: string[], serviceCidrs: string[]): string[] {
  const [primary] = serviceCidrs.map(familyOf);
  return list.toSorted((left, right) => Number(familyOf(right) === primary) - Number(familyOf(left) === primary));
}

function readRanges(
  kind: keyof typeof defaults,
  list: string[] | null | undefined,
  findings: Findings,
): string[] | undefined {
  if (!list?.length) return [defaults[kind]];
  return readPerFamily(`spec.network.${kind}`, list, findings, (raw, warn) => {
    const cidr = readCidr(raw, warn);
    const [shortest, longest] = prefixLimits[kind][familyOf(cidr)];
    const prefix = prefixLength(cidr);
    if (prefix < shortest || prefix > longest) {
      throw refusal(`${cidr} is too ${prefix < shortest ? "large" : "small"}. Use /${shortest} to /${longest}.`);
    }
    const reserved = unroutable.find((range) => overlap(range, cidr));
    if (reserved !== undefined)
      throw refusal(`${cidr} overlaps ${reserved}, which is not routed. Use a private range.`);
    return cidr;
  });
}

function readPerFamily(
  field: string,
  list: string[],
  findings: Findings,
  reader: (raw: string, warn: Warn) => string,
): string[] | undefined {
  const values = findings.readEach(field, list, reader);
  if (values.length < list.length) return undefined;
  const distinct = [...new Set(values)];
  if (new Set(distinct.map(familyOf)).size === distinct.length) return distinct;
  findings.refuse(`${field}[1]`, "Both entries are of one family. Give at most one for IPv4 and one for IPv6.");
  return undefined;
}

function readDnsAddresses(
  list: string[] | null | undefined,
  serviceCidrs: string[],
  findings: Findings,
): string[] | undefined {
  if (!list?.length) return serviceCidrs.map(defaultDnsAddress);
  const addresses = readPerFamily("spec.network.dnsServiceIps", list, findings, (raw) => {
    const address = readAddress(raw);
    const range = serviceCidrs.find((cidr) => contains(cidr, address));
    if (range === undefined) {
      const cause = `${address} is outside the service range ${serviceCidrs.join(" and ")}.`;
      throw refusal(`${cause} Use an address in it, or leave the field out.`);
    }
    if ([addressAt(range, 0), firstAddress(range), lastAddress(range)].includes(address)) {
      const cause = `${address} is taken: Kubernetes keeps the first two addresses of ${range}, and the last.`;
      throw refusal(`${cause} Use another, such as ${defaultDnsAddress(range)}.`);
    }
    return address;
  });
  return addresses && inFamilyOrder(addresses, serviceCidrs);
}

/** The tenth address by convention, or the last usable one of a range too small for that. */
function defaultDnsAddress(cidr: string): string {
  const size = 2 ** (addressBits[familyOf(cidr)] - prefixLength(cidr));
  return addressAt(cidr, Math.min(10, size - 2));
}

function readClusterDomain(raw: string): string {
  const { name, port } = readHost(raw);
  refuseReserved(name);
  if (port !== null || isIpAddress(name) || name.startsWith("*")) {
    throw refusal("This must be a plain DNS name, such as cluster.local.");
  }
  if (name.length > maxDomainLength) throw refusal(`This must have at most ${maxDomainLength} characters.`);
  return name;
}
