import {
  type AuthorityName,
  type ClusterSpec,
  internalHostname,
  type LeafName,
  placeholders,
  type RenderedFile,
} from "@airfield/domain";
import { trustBundle } from "@airfield/pki";
import { base64, jsonText, keyPairFile, pathOf, reloadedFile, startFile } from "../files.ts";
import { commaList, type Flags } from "../flags.ts";
import type { RenderInput } from "../input.ts";
import { kubeconfigDocument } from "../kubeconfig.ts";

export function gateFlag(featureGates: ClusterSpec["featureGates"]): Flags {
  const gates = Object.entries(featureGates).map(([name, enabled]) => `${name}=${enabled}`);
  return { "feature-gates": commaList(gates.sort()) };
}

export function sharedSettings({ featureGates }: ClusterSpec): Flags {
  return { ...gateFlag(featureGates), profiling: "false" };
}

export function serving(input: RenderInput, leaf: LeafName): Flags {
  const pair = leafFile(input, leaf);
  return {
    "bind-address": placeholders.bindAddress,
    "secure-port": placeholders.port,
    "tls-cert-file": pair,
    "tls-private-key-file": pair,
    "client-ca-file": reloadedFile("client-ca.pem", trustedClients(input)),
  };
}

/**
 * The cluster's CA can sign what no deny rule stops, and the tenant may hold its key. So a locked cluster takes only
 * kubeconfigs from Airfield, and the very certificates of its own components: Go accepts a leaf that is in the pool.
 */
function trustedClients(input: RenderInput): string {
  if (input.storageState !== "locked") return trusted(input, ["cluster-ca", "people-ca"]);
  const own = (["controller-manager", "scheduler", "platform-admin"] as const).map((leaf) => [
    leaf,
    input.leaves[leaf].certificate,
  ]);
  return trusted(input, ["people-ca"]) + trustBundle(Object.fromEntries(own));
}

/** How the controller manager and the scheduler reach the API server, and have it vouch for their own callers. */
export function apiClientWiring(input: RenderInput, leaf: LeafName): Flags {
  const cluster = {
    server: placeholders.internalUrl,
    "tls-server-name": internalHostname(input.clusterId),
    "certificate-authority-data": base64(trusted(input, ["cluster-ca"])),
  };
  // By path, so that a renewal restarts nothing: the client reads the file at each handshake, and reconnects when the
  // file has changed (checked every five minutes) or the API server refuses the old certificate.
  const pair = pathOf(leafFile(input, leaf));
  const content = jsonText(kubeconfigDocument(leaf, cluster, { "client-certificate": pair, "client-key": pair }));
  const kubeconfig = { ...startFile(`${leaf}.kubeconfig`, content), templated: true };
  return {
    ...serving(input, "component-server"),
    kubeconfig,
    "authentication-kubeconfig": kubeconfig,
    "authorization-kubeconfig": kubeconfig,
    // The lookup would wait for a ConfigMap that the API server writes only after it is ready.
    "authentication-skip-lookup": "true",
    "leader-elect": "false",
  };
}

export function leafFile(input: RenderInput, leaf: LeafName): RenderedFile {
  return keyPairFile(leaf, input.leaves[leaf]);
}

export function serviceAccountKeyFile(input: RenderInput): RenderedFile {
  return startFile("service-account-key.pem", input.serviceAccount.signingKey);
}

export function trusted({ trust }: RenderInput, authorities: AuthorityName[]): string {
  const inputs = authorities.flatMap((name) => trust[name].map((pem, index) => [`${name}[${index}]`, pem]));
  return trustBundle(Object.fromEntries(inputs));
}
