import type { ClusterSpec } from "./canonical.ts";
import { addressBits, contains, familyOf, prefixLength } from "./cidr.ts";
import type { Findings } from "./findings.ts";
import { isIpAddress } from "./names.ts";

const defaultNodePrefix = { IPv4: 24, IPv6: 64 } as const;
const maxIpv6NodeBits = 16;

export function checkEndpointOutsideRanges({ endpoint: { hostname }, network }: ClusterSpec, findings: Findings): void {
  if (hostname === null || !isIpAddress(hostname)) return;
  const range = [...network.serviceCidrs, ...network.podCidrs].find((cidr) => contains(cidr, hostname));
  if (range === undefined) return;
  const cause = `${hostname} is inside the cluster's own range ${range}, so nodes could not reach it.`;
  findings.refuse("spec.endpoint.hostname", `${cause} Use another address, or another range.`);
}

/** The controller manager exits at start when it cannot cut a pod range into ranges for nodes. */
export function checkNodeRanges({ network, extraArgs }: ClusterSpec, findings: Findings): void {
  const flag = (name: string): string | undefined =>
    extraArgs.controllerManager.findLast((argument) => argument.startsWith(`--${name}=`))?.split("=")[1];
  if (/^(false|f|0)$/i.test(flag("allocate-node-cidrs") ?? "")) return;

  for (const [index, cidr] of network.podCidrs.entries()) {
    const family = familyOf(cidr);
    const familyFlag = `node-cidr-mask-size-${family.toLowerCase()}`;
    const given = flag(familyFlag) ?? (network.podCidrs.length === 1 ? flag("node-cidr-mask-size") : undefined);
    const nodePrefix = Number(given) || defaultNodePrefix[family];
    const shortest = prefixLength(cidr);
    const longest = Math.min(addressBits[family], family === "IPv6" ? shortest + maxIpv6NodeBits : Infinity);
    if (nodePrefix >= shortest && nodePrefix <= longest) continue;
    findings.refuse(
      given === undefined ? `spec.network.podCidrs[${index}]` : "spec.extraArgs.controllerManager",
      `The pod range ${cidr} cannot be cut into a /${nodePrefix} for each node. ` +
        `Change the range, or give the controller manager --${familyFlag} from ${shortest} to ${longest}.`,
    );
  }
}
