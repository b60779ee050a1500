import { objectKey, sameJson } from "@airfield/domain";
import { KubernetesError } from "@airfield/k8s";
import type { ApplyContext } from "../context.ts";
import { valueAt } from "../fields.ts";
import { kindDefinedBy, kindOf } from "../kinds.ts";
import type { ObjectSet, Wanted } from "../sets.ts";

/** For each kind that is known, whether it has namespaces. */
type Scopes = Map<string, boolean>;

function withHooks({ objects, helmHooks = [] }: ObjectSet): Wanted[] {
  return [...objects, ...helmHooks];
}

/** The cluster has the last word. A kind that nobody knows yet counts as namespaced. */
async function findScopes(ctx: ApplyContext, sets: readonly ObjectSet[]): Promise<Scopes> {
  const objects = sets.flatMap((set) => (set.bundle ? withHooks(set) : []));
  const scopes: Scopes = new Map();
  for (const wanted of objects) {
    const defined = kindDefinedBy(wanted);
    if (defined) scopes.set(defined, valueAt(wanted.object, ["spec", "scope"]) !== "Cluster");
  }
  for (const entry of ctx.ledger.all()) if (entry.uid !== null) scopes.set(kindOf(entry), entry.namespace !== null);
  const placed = objects.filter(({ ref }) => ref.namespace !== undefined);
  const asked = [...new Map(placed.map((wanted) => [kindOf(wanted.ref), wanted]))].map(async ([kind, { set, ref }]) => {
    const resource = await (await ctx.clients.of(set)).resourceOf(ref).catch((error: unknown) => {
      if (!(error instanceof KubernetesError)) throw error;
    });
    if (resource) scopes.set(kind, resource.namespaced);
  });
  await Promise.all(asked);
  return scopes;
}

function withoutRepeats(objects: readonly Wanted[]): Wanted[] {
  const content = ({ object }: Wanted): unknown => ({
    ...object,
    metadata: { ...(object.metadata as object), namespace: null },
  });
  const first = new Map<string, Wanted>();
  for (const wanted of objects) {
    const earlier = first.get(wanted.key);
    if (earlier === undefined) first.set(wanted.key, wanted);
    else earlier.ambiguous ||= !sameJson(content(earlier), content(wanted));
  }
  return [...first.values()];
}

/** Gives an object of a kind without namespaces one key, whichever namespace its manifest names, or once named. */
export async function identifyObjects(ctx: ApplyContext, sets: readonly ObjectSet[]): Promise<void> {
  const scopes = await findScopes(ctx, sets);
  for (const set of sets) {
    for (const wanted of withHooks(set).filter(({ ref }) => scopes.get(kindOf(ref)) === false)) {
      wanted.ref = { ...wanted.ref, namespace: undefined };
      wanted.key = objectKey(wanted.ref);
    }
    set.objects = withoutRepeats(set.objects);
  }
  for (const entry of ctx.ledger.all()) {
    const moved = { ...entry, key: objectKey(entry) };
    if (moved.key === entry.key || entry.namespace !== null || entry.helmHook) continue;
    ctx.ledger.drop(entry);
    if (!ctx.ledger.find(moved)?.uid) ctx.ledger.put(moved);
  }
}
