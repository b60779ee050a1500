import type { ObservedStatus } from "./cluster.ts";
import { type RotationTarget, rotationTitles } from "./credentials.ts";
import { AirfieldError } from "./errors.ts";
import { isUnderWay, type TransferKind, type TransferPhase, transferNoun } from "./transfer.ts";
import type { UpgradeStage } from "./upgrades/progress.ts";

/** A cluster's row, with those of its operations. */
export interface Life {
  name: string;
  organizationName: string;
  generation: number;
  spec: { version: string };
  status: Pick<ObservedStatus, "phase" | "version" | "observedGeneration" | "failedGeneration">;
  firstReadyAt: Date | null;
  asleepSince: Date | null;
  deletionRequestedAt: Date | null;
  upgrade: { to: string; stage: UpgradeStage } | null;
  rotation: { target: RotationTarget; confirmed: boolean } | null;
  transfer: { kind: TransferKind; phase: TransferPhase; awaitsDecision: boolean } | null;
  window: object | null;
  suspension: { reason: string } | null;
}

type Versions = Pick<Life, "generation" | "spec" | "status" | "upgrade">;

export function isRolledBack({ status, generation }: Pick<Life, "status" | "generation">): boolean {
  return status.failedGeneration === generation;
}

/** From the moment that a version has clients, the data may hold what no older one can read. */
export function servedVersion({ upgrade, status }: Pick<Life, "upgrade" | "status">): string | null {
  return upgrade?.stage === "switching" ? upgrade.to : status.version;
}

/** The new version has been handed to the runtime. */
export function upgradeHasBegun({ upgrade }: Pick<Life, "upgrade">): boolean {
  return upgrade !== null && upgrade.stage !== "fetching";
}

export function wantsUpgrade(cluster: Versions): boolean {
  return (servedVersion(cluster) ?? cluster.spec.version) !== cluster.spec.version && !isRolledBack(cluster);
}

export function describeSuspension({
  suspension,
  organizationName,
}: Pick<Life, "suspension" | "organizationName">): string | null {
  return suspension && `Organisation ${organizationName} is suspended: ${suspension.reason}`;
}

/** Asleep, and not kept running by something that sleep waits for. */
export function sleepsNow(cluster: Life): boolean {
  return cluster.asleepSince !== null && !waitsFor(cluster, "sleep");
}

function transferIn(...phases: TransferPhase[]): (cluster: Life) => string | undefined {
  return ({ transfer, name }) =>
    transfer && phases.includes(transfer.phase)
      ? `A ${transferNoun(transfer.kind)} of cluster ${name} is under way.`
      : undefined;
}

/** What a cluster can be in the middle of. Each says so in a sentence, if it holds. */
const states = {
  deleting: ({ deletionRequestedAt, name }) => deletionRequestedAt && `Cluster ${name} is being deleted.`,
  suspended: describeSuspension,
  asleep: ({ asleepSince, name }) => asleepSince && `Cluster ${name} is asleep.`,
  stopped: (cluster): string | false => sleepsNow(cluster) && `Cluster ${cluster.name} is asleep.`,
  neverRan: ({ firstReadyAt, name }) => firstReadyAt === null && `Cluster ${name} has never run.`,
  empty: ({ transfer, name }) =>
    transfer?.kind === "clone" && transfer.phase === "failed" && `The restore that was to fill cluster ${name} failed.`,
  /** Only while it gets on: a change that is stuck must not keep a restore out. */
  updating: (cluster): string | false =>
    cluster.status.phase === "Updating" &&
    cluster.status.observedGeneration < cluster.generation &&
    !waitsFor(cluster, "update") &&
    `A change to cluster ${cluster.name} is being applied.`,
  upgradeQueued: (cluster) =>
    wantsUpgrade(cluster) && !upgradeHasBegun(cluster) && `Cluster ${cluster.name} waits for its upgrade.`,
  upgrading: (cluster) => upgradeHasBegun(cluster) && `Cluster ${cluster.name} is being upgraded.`,
  upgradeServing: ({ upgrade, name }) => upgrade?.stage === "switching" && `Cluster ${name} is being upgraded.`,
  rotating: ({ rotation }) => rotation && `A rotation of ${rotationTitles[rotation.target]} is under way.`,
  recovering: ({ window, name }) => window && `Cluster ${name} has a recovery window.`,
  moveQueued: transferIn("queued"),
  transferring: transferIn("checking", "advancing", "saving", "copying", "switching", "starting", "reverting"),
  restoring: ({ transfer, name }) =>
    transfer?.kind !== "move" && isUnderWay(transfer) && `A restore of cluster ${name} is under way.`,
  frozen: transferIn("saving", "copying", "switching", "reverting"),
  restarting: transferIn("starting"),
  /** What a restore replaced stays until the copy has served, so even a sleeping cluster is started on it. */
  proving: ({ transfer, firstReadyAt, name }) =>
    transfer?.kind !== "move" &&
    transfer?.phase === "starting" &&
    (firstReadyAt !== null || transfer.kind === "clone") &&
    `Cluster ${name} starts on its restored data.`,
} satisfies Record<string, (cluster: Life) => string | false | null | undefined>;

type State = keyof typeof states;

interface Rule {
  /** The API refuses it. */
  refused: readonly State[];
  /** It is accepted, and a worker holds it back. */
  waits: readonly State[];
}

const closed = ["deleting", "suspended"] as const;

/** Which operations may overlap. In any state that its row does not name, an operation goes ahead. */
const operationRules = {
  update: { refused: closed, waits: ["stopped", "upgradeQueued", "frozen", "restarting"] },
  upgrade: { refused: [...closed, "upgradeServing", "restoring"], waits: ["stopped", "transferring"] },
  rotation: { refused: [...closed, "asleep", "rotating"], waits: ["frozen", "restarting"] },
  backup: { refused: closed, waits: [] },
  // A move that is only queued gives way: its store may be the very one that failed.
  restore: { refused: [...closed, "transferring", "upgrading"], waits: [] },
  move: { refused: ["deleting", "moveQueued", "transferring"], waits: ["upgrading"] },
  sleep: { refused: [...closed, "empty", "recovering"], waits: ["upgrading", "recovering", "proving"] },
  wake: { refused: closed, waits: ["frozen"] },
  suspend: { refused: [], waits: [] },
  recover: { refused: [...closed, "asleep", "neverRan"], waits: ["frozen"] },
  delete: { refused: [], waits: [] },
} satisfies Record<string, Rule>;

/** Calls that start no operation, or a lighter one. */
const requestRules = {
  /** Issuing a kubeconfig, or steering an operation that is under way. */
  use: { refused: closed, waits: [] },
  /** What needs a running API server. */
  connect: { refused: [...closed, "asleep"], waits: [] },
  /** A rotation of certificates only. */
  reissue: { refused: [...closed, "rotating"], waits: [] },
  /** The phase of a move or restore that freezes the data, on which no new process could start. */
  copy: { refused: [], waits: ["updating"] },
  /** What stays possible in a suspension, such as lifting the protection from deletion. */
  administer: { refused: ["deleting"], waits: [] },
} satisfies Record<string, Rule>;

export type Operation = keyof typeof operationRules;
export type Intent = Operation | keyof typeof requestRules;
export const operations = Object.keys(operationRules) as Operation[];
const rules: Record<Intent, Rule> = { ...operationRules, ...requestRules };

function remedy(state: State, { name, rotation, upgrade, transfer }: Life, purpose: string): string {
  if (state === "deleting" || state === "suspended") return "";
  if (state === "asleep") return `To ${purpose}, wake it with \`airfield cluster wake ${name} --wait\`.`;
  if (state === "neverRan") return "Wait until it is Ready.";
  if (state === "empty") return "Delete it, and restore again.";
  if (state === "transferring" && transfer?.awaitsDecision) return "Its copy is lost, so it has to be cancelled first.";
  if (state === "recovering") return "Close it first.";
  if (state === "rotating" && !rotation?.confirmed) return "Confirm its last stage first.";
  if (state === "upgrading" && upgrade?.stage !== "switching") return "Wait for that, or set spec.version back.";
  return "Wait for it to end.";
}

/** Why a worker holds back an operation that was accepted, if it does. */
export function waitsFor(cluster: Life, intent: Intent): string | undefined {
  return rules[intent].waits.map((state) => states[state](cluster) || undefined).find(Boolean);
}

export type Admission = { verdict: "go" } | { verdict: "wait" | "refuse"; message: string };

/** `purpose` follows "To", in the advice to wake a sleeping cluster. */
export function admit(cluster: Life, intent: Intent, purpose = "do this"): Admission {
  for (const state of rules[intent].refused) {
    const cause = states[state](cluster);
    if (cause) return { verdict: "refuse", message: `${cause} ${remedy(state, cluster, purpose)}`.trim() };
  }
  const message = waitsFor(cluster, intent);
  return message === undefined ? { verdict: "go" } : { verdict: "wait", message };
}

export function requireAdmission(cluster: Life, intent: Intent, purpose?: string): void {
  const admission = admit(cluster, intent, purpose);
  if (admission.verdict === "refuse") throw new AirfieldError("conflict", admission.message);
}
