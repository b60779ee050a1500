import { recordsIn } from "@airfield/domain";
import { hangs } from "../failure.ts";
import { isCustom } from "../kinds.ts";
import type { ApplyTask } from "./enter.ts";
import type { Trial } from "./trial.ts";

/** The refused object, why, and all the objects of its set. */
type Excuse = (task: ApplyTask, refusal: Trial, tasks: readonly ApplyTask[]) => boolean;

const missingPrerequisite =
  /^namespaces ".*" not found|serviceaccount ".*" not found|no PriorityClass with name|RuntimeClass ".*" not found|status unknown for quota/;

/** Whether the refusal is for want of another object. */
export function lacksPrerequisite({ entry }: ApplyTask, { error }: Trial): boolean {
  if (error === undefined) return false;
  const unserved = error.reason === "NoSuchKind" || error.reason === "ApiUnavailable";
  return missingPrerequisite.test(error.message) || (unserved && isCustom(entry));
}

/** Whether the revision changes the object, or brings it. What an earlier release wrote counts as unchanged. */
export function isRevised({ entry, content }: ApplyTask): boolean {
  return entry.written ? entry.written !== content : entry.fingerprint === null;
}

/** It is there all the same, so what goes in it can be made. */
const isOthersContainer: Excuse = ({ entry }, { state, error }) =>
  state === "conflict" && error === undefined && /^(Namespace|CustomResourceDefinition)$/.test(entry.kind);

/** The set's own webhook is down, or the revision changes the very webhook or policy that refuses. */
const meetsOwnGuard: Excuse = ({ entry }, { error, state }, tasks) => {
  if (error === undefined) return false;
  if (state === "blocked" && isCustom(entry)) return true;
  const guards = tasks.filter(
    ({ entry: { apiVersion, uid } }) => apiVersion.startsWith("admissionregistration.") && uid,
  );
  return guards.some((guard) => {
    const webhooks = recordsIn(guard.wanted.object.webhooks).map(({ name }) => `webhook "${name}"`);
    const named = [...webhooks, `'${guard.entry.name}'`].some((name) => error.message.includes(name));
    return (named && (state === "blocked" || isRevised(guard))) || (webhooks.length > 0 && hangs(error));
  });
};

/** It wants a port, an address or room that another object of the revision may be giving up. */
const takesOverFromSibling: Excuse = (task, { error }, tasks) =>
  /already (allocated|defined|marked as default)|exceeded quota/.test(error?.message ?? "") &&
  tasks.some((other) => other !== task && other.entry.kind === task.entry.kind && other.entry.uid && isRevised(other));

/** A webhook wants to see another object first, which a dry run does not make: one that it names, or an exemption. */
const refersToSibling: Excuse = ({ entry }, { error }, tasks) => {
  const [, reason] = error?.message.split("denied the request") ?? [];
  if (reason === undefined) return false;
  const words = new Set(reason.split(/[^\w.-]+|\.(?!\w)/));
  const isMeant = ({ kind, name }: ApplyTask["entry"]): boolean =>
    kind === "PolicyException" ||
    (words.has(name) && name !== entry.namespace && (name !== entry.name || /not (found|exist)/.test(reason)));
  return tasks.some((other) => other.entry !== entry && isRevised(other) && isMeant(other.entry));
};

// In each case the cure may be among the objects that would be held back.
const excuses: readonly Excuse[] = [
  lacksPrerequisite,
  isOthersContainer,
  meetsOwnGuard,
  takesOverFromSibling,
  refersToSibling,
];

/** Whether a refusal holds back the rest of its stage, and the later ones. */
export const holdsBack: Excuse = (...given) => !excuses.some((excuse) => excuse(...given));
