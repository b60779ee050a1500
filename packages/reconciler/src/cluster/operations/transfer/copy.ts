import type { PlacementRecord } from "@airfield/db";
import {
  conflict,
  defaultQuotaBytes,
  type EntryPages,
  formatBytes,
  fullShare,
  isAirfieldError,
} from "@airfield/domain";
import { createTenant, ensureIncarnation, PrefixWriter } from "@airfield/etcd";
import { onStore } from "../../../backups/failure.ts";
import { snapshotOf } from "../../../backups/snapshot.ts";
import { asUser } from "../../../datastores/clients.ts";
import { freeze } from "../../steps/freeze.ts";
import type { TransferContext } from "./context.ts";
import { DataDigest, digestOf } from "./digest.ts";
import { fromBackup } from "./from-backup.ts";
import { catchUp } from "./revisions.ts";
import { retire } from "./target.ts";

export const maxAttempts = 5;

const wantedCheckMs = 500;
const longestFillSeconds = 6 * 3600;

/** Each attempt fills a placement that nothing has written to, so nothing stale can be in the copy. */
async function beginAttempt(ctx: TransferContext): Promise<PlacementRecord> {
  const { attempts } = ctx.transfer;
  if (attempts >= maxAttempts) throw conflict(`The copy was begun ${attempts} times, and never ended.`);
  const used = await ctx.target();
  await ctx.record("begin the copy", async (tx, cluster) => {
    if (used.provisionedAt === null) return { attempts: attempts + 1 };
    await retire(tx, cluster, used, "An attempt at a copy was cut off.");
    return {
      attempts: attempts + 1,
      targetPlacementId: await tx.placements.addInactive(cluster.id, used.datastore.id),
    };
  });
  return ctx.target();
}

async function createUser(ctx: TransferContext, target: PlacementRecord): Promise<void> {
  const incarnation = await ctx.effect("create the target's user", () =>
    onStore(ctx.services, target.datastore, async (admin) => {
      const seen = await ensureIncarnation(admin);
      // A store that was wiped a moment ago may have come back without authentication, and at revision 1.
      if (seen !== (target.datastore.health.incarnation ?? seen)) {
        throw conflict(`Datastore ${target.datastore.name} was wiped or replaced.`);
      }
      await createTenant(admin, target);
      return seen;
    }),
  );
  await ctx.record("note the target's user", async (tx) => {
    await tx.placements.update(target.id, { provisionedAt: tx.clock.now(), incarnation });
    return {};
  });
}

/** Writes as the placement's own user: once that is revoked, a paused worker that comes back can add nothing. */
async function fill(
  ctx: TransferContext,
  { datastore, prefix, user }: PlacementRecord,
  pages: EntryPages,
): Promise<string> {
  const { services } = ctx;
  const { sizeBytes, quotaBytes } = datastore.health;
  const room = fullShare * (quotaBytes ?? defaultQuotaBytes) - (sizeBytes ?? 0);
  const signer = await services.datastores.signer(datastore.id);
  const digest = new DataDigest();

  async function writeAll(writer: PrefixWriter): Promise<void> {
    let bytes = 0;
    let checkedAt = performance.now();
    for await (const page of pages) {
      bytes += page.reduce((sum, { key, value }) => sum + key.length + value.length, 0);
      if (bytes > room) {
        throw conflict(
          `Datastore ${datastore.name} has room for ${formatBytes(Math.max(0, room))}, and the data is larger.`,
        );
      }
      digest.add(page);
      await ctx.effect("copy a page", () => writer.write(page));
      if (performance.now() - checkedAt < wantedCheckMs) continue;
      await ctx.refuseIfUnwanted();
      checkedAt = performance.now();
    }
  }

  await onStore(services, datastore, ({ identity }) =>
    asUser(identity, signer, user, (client) => writeAll(new PrefixWriter(client, prefix)), longestFillSeconds),
  );
  return digest.text();
}

async function freezeSource(ctx: TransferContext, source: PlacementRecord): Promise<void> {
  try {
    await snapshotOf(ctx.services, source);
    await freeze(ctx, source);
  } catch (error) {
    // A restore drops what the source holds, and is needed most when the source is gone.
    if (ctx.transfer.kind === "move" || !isAirfieldError(error)) throw error;
  }
}

export async function copyData(ctx: TransferContext): Promise<void> {
  const source = await ctx.source();
  const target = await beginAttempt(ctx);
  if (source !== undefined) await freezeSource(ctx, source);
  // Before the first write, so that every object gets a higher resourceVersion than it ever had.
  while (!(await catchUp(ctx, source, target))) await ctx.refuseIfUnwanted();
  await createUser(ctx, target);
  const digest =
    source !== undefined && ctx.transfer.kind === "move"
      ? await fill(ctx, target, (await snapshotOf(ctx.services, source)).pages)
      : await fromBackup(ctx, (pages) => fill(ctx, target, pages));
  if ((await digestOf(ctx.services, await ctx.target())) !== digest) {
    throw conflict(`What datastore ${target.datastore.name} holds differs from what was written to it.`);
  }

  await ctx.record("enter the phase switching", async (tx) => {
    await ctx.refuseIfUnwanted(tx);
    return { phase: "switching", digest };
  });
}
