import { recordsIn } from "@airfield/domain";
import type { ApplyTask } from "../apply/enter.ts";
import { lacksPrerequisite } from "../apply/gate.ts";
import type { Trial } from "../apply/trial.ts";
import { valueAt } from "../fields.ts";
import { kindDefinedBy, kindOf } from "../kinds.ts";
import type { Wanted } from "../sets.ts";

function serves(definition: Wanted, { ref }: Wanted): boolean {
  const versions = recordsIn(valueAt(definition.object, ["spec", "versions"]));
  const served = versions.some(({ name, served }) => served === true && ref.apiVersion.endsWith(`/${name}`));
  return served && kindDefinedBy(definition) === kindOf(ref);
}

/** How the server says that it misses an object, by the object's kind. */
const complaints = new Map<string, (name: string) => string>([
  ["Namespace", (name) => `namespaces "${name}" not found`],
  ["ServiceAccount", (name) => `serviceaccount "${name}" not found`],
  ["PriorityClass", (name) => `no PriorityClass with name ${name} `],
  ["RuntimeClass", (name) => `RuntimeClass "${name}" not found`],
]);

function isMissed({ ref }: Wanted, message: string): boolean {
  const complaint = complaints.get(ref.kind);
  return complaint !== undefined && message.includes(complaint(ref.name));
}

export function mayCure(wanted: Wanted): boolean {
  return complaints.has(wanted.ref.kind) || kindDefinedBy(wanted) !== undefined;
}

/**
 * The server can only try an object on the cluster as it is. This gives the object among those `written` before it
 * that takes away the cause of its refusal: its namespace or account, or a CRD that is new or has a new schema.
 */
export function cureFor(task: ApplyTask, refusal: Trial, written: readonly Wanted[]): Wanted | undefined {
  const { error } = refusal;
  if (error === undefined || refusal.replaceable) return undefined;
  const missed = lacksPrerequisite(task, refusal) && written.find((each) => isMissed(each, error.message));
  const bySchema =
    error.reason === "NoSuchKind" || error.status === 422 || /typed patch|strict decoding/.test(error.message);
  return missed || (bySchema ? written.find((each) => serves(each, task.wanted)) : undefined);
}
