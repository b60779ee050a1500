import type { ClusterSpec } from "./canonical.ts";
import { specLimits } from "./fields.ts";
import { type Findings, refusal } from "./findings.ts";
import type { ClusterSpecInput } from "./input.ts";
import { withSortedKeys } from "./json.ts";
import { quoted } from "./wording.ts";

export function readAdmissionPlugins(
  input: ClusterSpecInput["admissionPlugins"],
  findings: Findings,
): ClusterSpec["admissionPlugins"] {
  const enable = findings.readSet("spec.admissionPlugins.enable", input?.enable, (raw) => readSwitchName(raw.trim()));
  const disable = findings.readSet("spec.admissionPlugins.disable", input?.disable, (raw) => {
    const name = readSwitchName(raw.trim());
    if (enable.includes(name)) throw refusal(`${name} is both enabled and disabled. Remove it from one list.`);
    return name;
  });
  return { enable, disable };
}

export function readFeatureGates(
  input: ClusterSpecInput["featureGates"],
  findings: Findings,
): ClusterSpec["featureGates"] {
  const gates = Object.entries(input ?? {}).filter((gate): gate is [string, boolean] => gate[1] !== null);
  if (gates.length > specLimits.featureGates) {
    findings.refuse("spec.featureGates", `This must have at most ${specLimits.featureGates} entries.`);
    return {};
  }
  for (const [name] of gates) {
    const field = `spec.featureGates.${name}`;
    findings.read(field, name, readSwitchName);
    findings.origins.set(field, { field });
  }
  return withSortedKeys(Object.fromEntries(gates));
}

function readSwitchName(name: string): string {
  if (/^[A-Za-z][A-Za-z0-9]*$/.test(name)) return name;
  throw refusal(`${quoted(name)} is not a name. Give one per entry, in letters and digits, as Kubernetes spells it.`);
}
