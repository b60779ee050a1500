import type { InventoryEntry } from "@airfield/db";
import {
  groupOf,
  isClaim,
  type JsonObject,
  type KeepMarks,
  keepReason,
  objectTitle,
  type RemovalOccasion,
  recordsIn,
} from "@airfield/domain";
import { refOf, type TenantApi } from "@airfield/k8s";
import { madeByKubernetes } from "../built-in.ts";
import type { ApplyContext } from "../context.ts";
import { isCustom } from "../kinds.ts";
import { makerOf, metadataOf } from "../ownership.ts";
import type { ObjectSet } from "../sets.ts";
import { heldBy, isAutomatic, isScratch, type OwnedClaim, ownedClaims } from "./dependents.ts";
import { lastManifests } from "./last-manifests.ts";
import { Locator, once, type Sighting } from "./locator.ts";
import { removalStageOf } from "./order.ts";

export type Verdict =
  /** It is gone, or is not this set's to remove. An heir is another entry that stands for it from now on. */
  | { action: "forget"; heir?: InventoryEntry }
  | { action: "keep"; reason: string }
  | { action: "handBack"; live: JsonObject }
  | { action: "delete"; live: JsonObject }
  | { action: "deleteAfter"; blocker: InventoryEntry }
  /** A StatefulSet that must let go of its claims before it is deleted. */
  | { action: "freeClaims"; live: JsonObject; claims: JsonObject[] }
  | { action: "await"; live: JsonObject };

/** What would become of an object inside a namespace or CRD. An entry stands for one that is about to be removed. */
type Standing = "goes" | "stays" | InventoryEntry;

const uidOf = (live: JsonObject): unknown => metadataOf(live).uid;

function nameOf({ apiVersion, kind, name }: Pick<InventoryEntry, "apiVersion" | "kind" | "name">): string {
  return `${kind}/${groupOf(apiVersion)}/${name}`;
}

/** Decides what becomes of the objects that leave one set. It only reads. */
export class Judge {
  readonly locator: Locator;
  private readonly ctx: ApplyContext;
  private readonly set: ObjectSet;
  private readonly leaving: readonly InventoryEntry[];
  private readonly occasion: RemovalOccasion;
  private readonly namesakes: Map<string, InventoryEntry[]>;
  private readonly claims = new Map<string | undefined, Promise<OwnedClaim[]>>();
  private manifests: Promise<Map<string, KeepMarks>> | undefined;

  constructor(ctx: ApplyContext, set: ObjectSet, api: TenantApi, leaving: readonly InventoryEntry[]) {
    this.ctx = ctx;
    this.set = set;
    this.leaving = leaving;
    this.locator = new Locator(api);
    this.occasion = { by: set.bundle?.attached ? "Prune" : "Delete", deleteClaims: set.bundle?.deleteClaims ?? false };
    this.namesakes = Map.groupBy(ctx.ledger.all(), nameOf);
  }

  async verdict(entry: InventoryEntry, live: Sighting): Promise<Verdict> {
    if (live === "gone" || (live === "unserved" && entry.uid === null)) return { action: "forget" };
    if (live === "unserved") return { action: "keep", reason: "the cluster no longer serves its kind" };
    const own = await this.ownVerdict(entry, live);
    if (own.action !== "delete") return own;
    if (removalStageOf(entry, live) === "holders") return (await this.forWhatItHolds(entry, live)) ?? own;
    return ((isCustom(entry) || entry.kind === "StatefulSet") && (await this.forItsClaims(entry, live))) || own;
  }

  /** Every set's entries for this very object, as they stand now. */
  private entriesFor(live: JsonObject): InventoryEntry[] {
    const ref = refOf(live);
    return (this.namesakes.get(nameOf(ref)) ?? [])
      .flatMap((entry) => this.ctx.ledger.find(entry) ?? [])
      .filter(({ namespace }) => ref.namespace === undefined || ref.namespace === (namespace ?? "default"));
  }

  /** The one entry that answers for an object, of those that several sets or revisions may have for it. */
  private answeringFor(live: JsonObject): InventoryEntry | undefined {
    const entries = this.entriesFor(live);
    return entries.find((each) => makerOf(live, each) === each.set) ?? entries.find(({ uid }) => uid === uidOf(live));
  }

  private async ownVerdict(entry: InventoryEntry, live: JsonObject): Promise<Verdict> {
    const answering = this.answeringFor(live);
    if (answering?.set !== entry.set || answering.key !== entry.key) return { action: "forget" };
    const heir = this.entriesFor(live).find(({ leaving }) => !leaving);
    if (heir !== undefined) return { action: "forget", heir };
    const [wanting] = this.ctx.setsWanting(refOf(live));
    if (wanting !== undefined) return { action: "keep", reason: `${wanting.name} has it too` };
    if (madeByKubernetes(live)) return { action: "handBack", live };
    const reason = keepReason(live, this.occasion) ?? keepReason(await this.manifestOf(entry), this.occasion);
    if (reason !== undefined) return { action: "keep", reason };
    return { action: metadataOf(live).deletionTimestamp ? "await" : "delete", live };
  }

  private async manifestOf({ key }: InventoryEntry): Promise<KeepMarks> {
    this.manifests ??= lastManifests(
      this.ctx,
      this.set,
      this.leaving.map((entry) => entry.key),
    );
    return (await this.manifests).get(key) ?? {};
  }

  private async forItsClaims(entry: InventoryEntry, live: JsonObject): Promise<Verdict | undefined> {
    const { namespace } = refOf(live);
    const owned = await once(this.claims, namespace, () => ownedClaims(this.locator, namespace));
    const claims = owned.flatMap(({ claim, ancestors }) => (ancestors.includes(uidOf(live)) ? [claim] : []));
    const kept = claims.find((claim) => keepReason(claim, this.occasion) !== undefined);
    if (kept === undefined) return undefined;
    const isOwn = (claim: JsonObject): boolean =>
      recordsIn(metadataOf(claim).ownerReferences).some(({ uid }) => uid === uidOf(live));
    // An operator would put back an owner reference that was taken away.
    if (!isCustom(entry) && claims.every(isOwn)) return { action: "freeClaims", live, claims };
    return { action: "keep", reason: `${objectTitle(refOf(kept))} would be deleted with it` };
  }

  private async forWhatItHolds({ set, key }: InventoryEntry, live: JsonObject): Promise<Verdict | undefined> {
    const held = await heldBy(this.locator.api, live);
    if (held === "unknown") return { action: "keep", reason: "it serves no version, and so may still hold objects" };
    let blocker: InventoryEntry | undefined;
    for await (const object of held) {
      const standing = await this.standingOf(object, []);
      if (standing === "stays") return { action: "keep", reason: `it still holds ${objectTitle(refOf(object))}` };
      // What the holder itself owns goes with it.
      if (standing !== "goes" && (standing.set !== set || standing.key !== key)) blocker ??= standing;
    }
    return blocker && { action: "deleteAfter", blocker };
  }

  private async standingOf(object: JsonObject, descendants: readonly JsonObject[]): Promise<Standing> {
    const { deletionTimestamp, ownerReferences } = metadataOf(object);
    if (this.ctx.setsWanting(refOf(object)).length > 0) return "stays";
    const entry = this.answeringFor(object);
    if (entry?.leaving) {
      const kept = entry.set === this.set.name && (await this.ownVerdict(entry, object)).action === "keep";
      return kept ? "stays" : entry;
    }
    if (deletionTimestamp) return "goes";
    const marked = keepReason(object, this.occasion) !== undefined;
    if (recordsIn(ownerReferences).length === 0) return isAutomatic(object) && !marked ? "goes" : "stays";
    const keptClaim = marked && isClaim(object) && !isScratch(object);
    if (keptClaim || descendants.includes(object)) return "stays";

    const owners = await this.locator.ownersOf(object);
    const standings = await Promise.all(owners.map((owner) => this.standingOf(owner, [...descendants, object])));
    return standings.includes("stays") ? "stays" : (standings.find((each) => each !== "goes") ?? "goes");
  }
}
