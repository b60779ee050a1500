import type { ClusterSpec } from "./canonical.ts";
import { contains, readCidr } from "./cidr.ts";
import { type Findings, refusal, type Warn } from "./findings.ts";
import type { ClusterSpecInput } from "./input.ts";
import { type Host, isIpAddress, readHost, refuseReserved } from "./names.ts";

const undialable = ["0.0.0.0/8", "224.0.0.0/4", "255.255.255.255/32", "::/128", "ff00::/8"];

export function readEndpoint(input: ClusterSpecInput["endpoint"], findings: Findings): ClusterSpec["endpoint"] {
  const hostname = input?.hostname?.trim() || null;
  const host = findings.read("spec.endpoint.hostname", hostname, readHostname);
  const port = input?.port ?? host?.port ?? null;
  if (port !== null && hostname === null) {
    findings.refuse("spec.endpoint.port", "A port needs a hostname to go with. Set one, or leave the port out.");
  } else if (host?.port && host.port !== port) {
    findings.refuse("spec.endpoint.port", `This is ${port}, but the hostname has port ${host.port}. Give only one.`);
  }
  return {
    hostname: host?.name ?? null,
    port,
    extraSans: findings.readSet("spec.endpoint.extraSans", input?.extraSans, readSan),
    allowedCidrs: findings.readSet("spec.endpoint.allowedCidrs", input?.allowedCidrs, readCidr),
  };
}

function readHostname(raw: string): Host {
  const host = readHost(raw);
  refuseReserved(host.name);
  if (host.name.startsWith("*")) throw refusal("Clients cannot connect to a wildcard. Put it in extraSans instead.");
  if (isIpAddress(host.name) && undialable.some((range) => contains(range, host.name))) {
    throw refusal(`Clients cannot connect to ${host.name}. Use the address at which they reach the cluster.`);
  }
  return host;
}

function readSan(raw: string, warn: Warn): string {
  const { name, port } = readHost(raw);
  refuseReserved(name);
  if (port !== null) warn(`Certificates hold no ports, so this is read as ${name}.`);
  return name;
}
