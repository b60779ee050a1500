import type { ClusterSpec, FieldIssue } from "@airfield/domain";
import { adviceFor, entriesOf } from "../catalogue.ts";
import { isGateOn } from "../gates.ts";
import { minorOf } from "../version.ts";
import { firstIssuesOf } from "./first-issues.ts";

const needsFile = "it needs a configuration file";

const refusedPlugins = {
  enable: new Map([
    ["AlwaysDeny", "it would refuse the control plane's own writes"],
    ["EventRateLimit", needsFile],
    ["ImagePolicyWebhook", needsFile],
  ]),
  disable: new Map([
    ["NodeRestriction", "it keeps a node from acting for other nodes"],
    ["CertificateSubjectRestriction", "it keeps anyone from getting a certificate for system:masters"],
    ["CertificateApproval", "it limits who approves certificate requests"],
    ["CertificateSigning", "it limits who signs certificate requests"],
  ]),
};

const neededGates = new Map([
  ["AllBeta", "Airfield relies on some beta features, so turn the others off one by one"],
  ["StructuredAuthorizationConfiguration", "Airfield's deny rules rely on it"],
  ["UnauthenticatedHTTP2DOSMitigation", "it makes components reconnect with their renewed certificates"],
  ["ServiceAccountTokenNodeBindingValidation", "tokens that are bound to a node would stop working"],
]);

/** A component does not start with the first on and the second off. */
const dependencies = [
  { gate: "AuthorizeNodeWithSelectors", needs: "AuthorizeWithSelectors" },
  { gate: "DRAControlPlaneController", needs: "DynamicResourceAllocation" },
  { gate: "UnknownVersionInteroperabilityProxy", needs: "StorageVersionAPI", lastMinor: 32 },
];

export function admissionPluginIssues({ admissionPlugins, version }: ClusterSpec): FieldIssue[] {
  const known = entriesOf("admissionPlugins", version);
  return (["enable", "disable"] as const).flatMap((action) =>
    firstIssuesOf(admissionPlugins[action], (name, index) => {
      const field = `spec.admissionPlugins.${action}[${index}]`;
      if (!known.has(name)) {
        const advice = adviceFor("admissionPlugins", version, name);
        return { field, message: `${name} is not an admission plugin of Kubernetes ${version}. ${advice}` };
      }
      const reason = refusedPlugins[action].get(name);
      return reason === undefined ? [] : { field, message: `${name} cannot be ${action}d: ${reason}. Remove it.` };
    }),
  );
}

export function featureGateIssues({ featureGates, version }: ClusterSpec): FieldIssue[] {
  const known = entriesOf("featureGates", version);
  return firstIssuesOf(Object.entries(featureGates), ([name, enabled]) => {
    const field = `spec.featureGates.${name}`;
    if (!known.has(name)) {
      const advice = adviceFor("featureGates", version, name);
      return { field, message: `${name} is not a feature gate that Kubernetes ${version} lets you set. ${advice}` };
    }
    const reason = enabled ? undefined : neededGates.get(name);
    return reason === undefined ? [] : { field, message: `${name} cannot be turned off: ${reason}. Remove it.` };
  });
}

export function gateDependencyIssues(spec: ClusterSpec): FieldIssue[] {
  return dependencies
    .filter(({ lastMinor = Infinity }) => minorOf(spec.version) <= lastMinor)
    .filter(({ gate, needs }) => isGateOn(spec, gate) && isGateOn(spec, needs) === false)
    .map(({ gate, needs }) => ({
      field: `spec.featureGates.${gate in spec.featureGates ? gate : needs}`,
      message: `Kubernetes does not start with ${gate} on and ${needs} off. Turn both on, or both off.`,
    }));
}
