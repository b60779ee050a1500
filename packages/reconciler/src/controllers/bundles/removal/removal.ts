import type { InventoryEntry } from "@airfield/db";
import { groupOf, isFailure, isRecord, type JsonObject, objectTitle } from "@airfield/domain";
import { KubernetesError, refOf } from "@airfield/k8s";
import { handBack } from "../built-in.ts";
import type { ApplyContext } from "../context.ts";
import { hangs } from "../failure.ts";
import { groupDefinedBy, isCustom } from "../kinds.ts";
import { metadataOf } from "../ownership.ts";
import type { ObjectSet } from "../sets.ts";
import { type Outcome, runTasks } from "../tasks.ts";
import { answerAloneFor, type Kept, recordDeleted, recordKept, wasDeleted } from "./departures.ts";
import type { Judge, Verdict } from "./judge.ts";
import { freeClaims, markKept } from "./let-go.ts";
import { lingering } from "./lingering.ts";
import type { Sighting } from "./locator.ts";
import { awaitedStages, type RemovalStage, removalStageOf, removalStages } from "./order.ts";

type Entries = readonly InventoryEntry[];

const soonMs = 300;
export const longestWaitMs = 60_000;

/** One reconcile's work on the objects that leave one set. */
export class Removal {
  private readonly ctx: ApplyContext;
  private readonly set: ObjectSet;
  private readonly judge: Judge;
  private readonly sightings = new Map<string, Sighting>();
  /** The keys of those that are done with, each with the reason if it is kept. */
  private readonly ended = new Map<string, string | undefined>();
  /** Those whose deletion a webhook did not answer for. */
  private readonly unanswered: InventoryEntry[] = [];

  constructor(ctx: ApplyContext, set: ObjectSet, judge: Judge) {
    this.ctx = ctx;
    this.set = set;
    this.judge = judge;
  }

  async run(entries: Entries): Promise<void> {
    await this.lookAt(entries);
    const byStage = Map.groupBy(entries, (entry) => this.stageOf(entry));
    const stages = removalStages.map((name) => ({ name, entries: byStage.get(name) ?? [] }));
    for (const [index, stage] of stages.entries()) {
      const finished = await this.removeStage(stage.entries);
      const later = stages.slice(index + 1).flatMap((each) => each.entries);
      const left = awaitedStages.includes(stage.name) ? this.current(stage.entries) : [];
      const blocker = left.find(({ state }) => isFailure(state)) ?? left[0] ?? this.foreignResource(stage.name);
      if (blocker !== undefined) {
        const dead = stage.name === "resources" ? this.deadAmong(byStage.get("webhooks") ?? []) : [];
        const waiting = this.current(later.filter((each) => this.sightings.has(each.key) && !dead.includes(each)));
        for (const entry of waiting) this.ctx.ledger.amend(entry, this.after(blocker, entry));
        return this.removeDeadWebhooks(dead);
      }
      // Discovery takes a moment to forget an API.
      if (!finished || stage.entries.some(({ kind }) => kind === "APIService")) return this.ctx.recheckIn(soonMs);
    }
  }

  private current(entries: Entries): InventoryEntry[] {
    return entries.flatMap((entry) => this.ctx.ledger.find(entry) ?? []);
  }

  private liveOf({ key }: InventoryEntry): JsonObject | undefined {
    const sighting = this.sightings.get(key);
    return isRecord(sighting) ? sighting : undefined;
  }

  /** False when time ran out before each had its turn. */
  private async each(entries: Entries, step: (entry: InventoryEntry) => Promise<Outcome>): Promise<boolean> {
    const tasks = this.current(entries).map((entry) => ({ set: this.set, entry }));
    let reached = 0;
    await runTasks(this.ctx, tasks, ({ entry }) => {
      reached += 1;
      return step(entry);
    });
    return reached === tasks.length;
  }

  private async lookAt(entries: Entries): Promise<void> {
    const rank = (entry: InventoryEntry): number => removalStages.indexOf(removalStageOf(entry, undefined));
    const inOrder = entries.toSorted((left, right) => rank(left) - rank(right));
    const finished = await this.each(inOrder, async (entry) => {
      this.sightings.set(entry.key, await this.judge.locator.find(entry));
      return {};
    });
    if (!finished) this.ctx.recheckIn(soonMs);
  }

  private stageOf(entry: InventoryEntry): RemovalStage {
    // What is gone need not wait its turn.
    return this.sightings.get(entry.key) === "gone" ? removalStages[0] : removalStageOf(entry, this.liveOf(entry));
  }

  /** An operator also waits for the resources of its API groups that leave other sets, as when labels change. */
  private foreignResource(stage: RemovalStage): InventoryEntry | undefined {
    if (stage !== "resources") return undefined;
    // From the ledger, since CRDs that wait for a post-delete hook are no part of this removal.
    const leaving = this.ctx.ledger.all().filter((entry) => entry.leaving);
    const definitions = leaving.filter(({ set, kind }) => set === this.set.name && kind === "CustomResourceDefinition");
    const groups = new Set(definitions.map(({ name }) => groupDefinedBy(name)));
    const going = this.ctx.sets.flatMap((set) => (set.objects.length > 0 || set.held ? [] : set.name));
    return leaving.find(
      (entry) => going.includes(entry.set) && isCustom(entry) && groups.has(groupOf(entry.apiVersion)),
    );
  }

  private deadAmong(webhooks: Entries): Entries {
    return this.unanswered.length > 0 ? webhooks.filter(({ kind }) => kind !== "APIService") : [];
  }

  /** Otherwise a bundle whose own webhook is down could never be deleted. */
  private async removeDeadWebhooks(configurations: Entries): Promise<void> {
    await this.removeStage(configurations);
    if (this.current(configurations).length === configurations.length) return;
    for (const entry of this.current(this.unanswered)) this.ctx.ledger.amend(entry, { state: "pending", message: "" });
    this.ctx.recheckIn(soonMs);
  }

  private waitOn({ changedAt }: InventoryEntry): void {
    const waitedMs = this.ctx.services.clock.now().getTime() - changedAt.getTime();
    this.ctx.recheckIn(Math.min(longestWaitMs, Math.max(soonMs, waitedMs / 2)));
  }

  private after(blocker: InventoryEntry, entry: InventoryEntry): Outcome {
    const title = objectTitle(blocker);
    if (blocker.set === this.set.name) {
      if (!isFailure(blocker.state)) this.waitOn(blocker);
      return { state: "pending", message: `It is removed once ${title} is gone.` };
    }
    this.waitOn(entry);
    const held = this.ctx.sets.some((set) => set.name === blocker.set && set.held !== undefined);
    const stuck = held || this.ctx.ledger.all().some(({ set, state }) => set === blocker.set && isFailure(state));
    return { state: stuck ? "blocked" : "pending", message: `It is removed once ${title} of ${blocker.set} is gone.` };
  }

  /** Decides, stores what is about to be done, does it, and stores what came of it. False when time ran out. */
  private async removeStage(entries: Entries): Promise<boolean> {
    const verdicts = new Map<string, Verdict>();
    const uids = new Set<string>();
    const seen = entries.filter(({ key }) => this.sightings.has(key));
    const decided = await this.each(seen, async (entry) => {
      const verdict = await this.judge.verdict(entry, this.sightings.get(entry.key) ?? "gone");
      verdicts.set(entry.key, verdict);
      const live = this.liveOf(entry);
      if (live === undefined || verdict.action === "forget") return {};
      const uid = String(metadataOf(live).uid);
      if (!metadataOf(live).deletionTimestamp) uids.add(uid);
      if (entry.deletedUid && entry.deletedUid !== uid) recordDeleted(this.ctx, this.set, [entry]);
      const deletedUid = verdict.action === "delete" || entry.deletedUid === uid ? uid : null;
      return { uid, namespace: refOf(live).namespace ?? null, deletedUid };
    });
    answerAloneFor(this.ctx, this.set, uids);
    if (verdicts.size > 0) await this.ctx.saveAndCheck();
    const judged = seen.filter(({ key }) => verdicts.has(key));
    const done = await this.each(judged, (entry) => this.carryOut(entry, verdicts.get(entry.key) as Verdict));
    this.dropEnded(judged);
    return decided && done;
  }

  private dropEnded(entries: Entries): void {
    const ended = this.current(entries).filter(({ key }) => this.ended.has(key));
    const deleted = ended.filter((entry) => wasDeleted(entry, this.sightings.get(entry.key) ?? "gone"));
    const kept = ended.flatMap((entry): Kept[] => {
      const reason = this.ended.get(entry.key);
      return reason === undefined ? [] : [{ entry, reason }];
    });
    recordDeleted(this.ctx, this.set, deleted);
    recordKept(this.ctx, this.set, kept);
    for (const entry of ended) this.ctx.ledger.drop(entry);
    this.ctx.progressed ||= ended.length > 0;
  }

  private end({ key }: InventoryEntry, keptSince?: string): Outcome {
    this.ended.set(key, keptSince);
    return {};
  }

  private async carryOut(entry: InventoryEntry, verdict: Verdict): Promise<Outcome> {
    const { ctx, set } = this;
    const live = this.liveOf(entry);
    switch (verdict.action) {
      case "forget": {
        const heir = verdict.heir && ctx.ledger.find(verdict.heir);
        if (heir && live)
          ctx.ledger.amend(heir, { uid: String(metadataOf(live).uid), namespace: refOf(live).namespace ?? null });
        return this.end(entry);
      }
      case "keep":
        if (live) await markKept(ctx, set, entry, live);
        return this.end(entry, verdict.reason);
      case "handBack":
        await handBack(ctx, set, verdict.live);
        return this.end(entry, "Kubernetes made it, and only the set's fields are taken back");
      case "deleteAfter":
        return this.after(verdict.blocker, entry);
      case "freeClaims":
        await freeClaims(ctx, set, entry, verdict);
        this.waitOn(entry);
        return { state: "pending", message: "It is removed once it has let go of its claims." };
      case "await":
        return this.await(entry, verdict.live);
      case "delete":
        return this.delete(entry, verdict.live);
    }
  }

  private await(entry: InventoryEntry, live: JsonObject): Outcome {
    const outcome = lingering(live, this.ctx.services.clock.now());
    if (outcome.state === "blocked") this.ctx.failed = true;
    else this.waitOn(entry);
    return outcome;
  }

  private async delete(entry: InventoryEntry, live: JsonObject): Promise<Outcome> {
    const { locator } = this.judge;
    const uid = String(metadataOf(live).uid);
    await this.ctx.beforeWrite(entry);
    const answer = await locator.api.requestDeletion(refOf(live), { uid }).catch((error: unknown) => {
      const silent = error instanceof KubernetesError && (hangs(error) || /failed calling webhook/.test(error.message));
      if (silent) this.unanswered.push(entry);
      throw error;
    });
    const sighting = answer?.kind === "Status" ? "gone" : await locator.find(refOf(live));
    this.sightings.set(entry.key, sighting);
    if (!isRecord(sighting) || metadataOf(sighting).uid !== uid) {
      // With no answer, somebody else was first.
      return { ...this.end(entry), deletedUid: answer ? uid : null };
    }
    if (metadataOf(sighting).deletionTimestamp) return this.await(entry, sighting);
    // Its version stopped being served between the two requests.
    this.ctx.failed = true;
    return {};
  }
}
