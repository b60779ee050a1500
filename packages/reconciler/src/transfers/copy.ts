import type { PlacementRecord } from "@airfield/db";
import {
  defaultQuotaBytes,
  type EntryPages,
  formatBytes,
  fullShare,
  isAirfieldError,
  stampConditions,
  transferNoun,
  unfitToStop,
} from "@airfield/domain";
import { createTenant, ensureIncarnation, PrefixWriter } from "@airfield/etcd";
import { onStore } from "../backups/failure.ts";
import { snapshotOf } from "../backups/snapshot.ts";
import { asUser } from "../datastores/clients.ts";
import { DataDigest, digestOf } from "./digest.ts";
import { freeze } from "./freeze.ts";
import { fromBackup } from "./from-backup.ts";
import { phaseChange, refusal, type TransferPass } from "./pass.ts";
import { catchUp } from "./revisions.ts";
import { retire } from "./target.ts";

export const maxAttempts = 5;

const wantedCheckMs = 500;
const longestFillSeconds = 6 * 3600;

/** Each attempt fills a placement that nothing has written to, so nothing stale can be in the copy. */
async function beginAttempt(pass: TransferPass): Promise<PlacementRecord> {
  const { attempts } = pass.transfer;
  if (attempts >= maxAttempts) throw refusal(`The copy was begun ${attempts} times, and never ended.`);
  const used = await pass.target();
  await pass.record("begin the copy", async (tx, cluster) => {
    if (used.provisionedAt === null) return { attempts: attempts + 1 };
    await retire(tx, cluster, used, "An attempt at a copy was cut off.");
    return {
      attempts: attempts + 1,
      targetPlacementId: await tx.placements.addInactive(cluster.id, used.datastore.id),
    };
  });
  return pass.target();
}

async function createUser(pass: TransferPass, target: PlacementRecord): Promise<void> {
  const incarnation = await pass.effect("create the target's user", () =>
    onStore(pass.services, target.datastore, async (admin) => {
      const seen = await ensureIncarnation(admin);
      // A store that was wiped a moment ago may have come back without authentication, and at revision 1.
      if (seen !== (target.datastore.health.incarnation ?? seen)) {
        throw refusal(`Datastore ${target.datastore.name} was wiped or replaced.`);
      }
      await createTenant(admin, target);
      return seen;
    }),
  );
  await pass.record("note the target's user", async (tx) => {
    await tx.placements.update(target.id, { provisionedAt: new Date(), incarnation });
    return {};
  });
}

/** Writes as the placement's own user: once that is revoked, a paused worker that comes back can add nothing. */
async function fill(
  pass: TransferPass,
  { datastore, prefix, user }: PlacementRecord,
  pages: EntryPages,
): Promise<string> {
  const { services } = pass;
  const { sizeBytes, quotaBytes } = datastore.health;
  const room = fullShare * (quotaBytes ?? defaultQuotaBytes) - (sizeBytes ?? 0);
  const signer = await services.datastores.signer(datastore.id);
  const digest = new DataDigest();

  async function writeAll(writer: PrefixWriter): Promise<void> {
    let bytes = 0;
    let checkedAt = Date.now();
    for await (const page of pages) {
      bytes += page.reduce((sum, { key, value }) => sum + key.length + value.length, 0);
      if (bytes > room) {
        throw refusal(
          `Datastore ${datastore.name} has room for ${formatBytes(Math.max(0, room))}, and the data is larger.`,
        );
      }
      digest.add(page);
      await pass.effect("copy a page", () => writer.write(page));
      if (Date.now() - checkedAt < wantedCheckMs) continue;
      await pass.refuseIfUnwanted();
      checkedAt = Date.now();
    }
  }

  await onStore(services, datastore, ({ identity }) =>
    asUser(identity, signer, user, (client) => writeAll(new PrefixWriter(client, prefix)), longestFillSeconds),
  );
  return digest.text();
}

async function freezeSource(pass: TransferPass, source: PlacementRecord): Promise<void> {
  try {
    await snapshotOf(pass.services, source);
    await freeze(pass, source);
  } catch (error) {
    // A restore drops what the source holds, and is needed most when the source is gone.
    if (pass.transfer.kind === "move" || !isAirfieldError(error)) throw error;
  }
}

export async function copyData(pass: TransferPass): Promise<void> {
  const source = await pass.source();
  const target = await beginAttempt(pass);
  if (source !== undefined) await freezeSource(pass, source);
  // Before the first write, so that every object gets a higher resourceVersion than it ever had.
  while (!(await catchUp(pass, source, target))) await pass.refuseIfUnwanted();
  await createUser(pass, target);
  const digest =
    source !== undefined && pass.transfer.kind === "move"
      ? await fill(pass, target, (await snapshotOf(pass.services, source)).pages)
      : await fromBackup(pass, (pages) => fill(pass, target, pages));
  if ((await digestOf(pass.services, await pass.target())) !== digest) {
    throw refusal(`What datastore ${target.datastore.name} holds differs from what was written to it.`);
  }

  await pass.record("enter the phase switching", async (tx, cluster) => {
    const { id, status, firstReadyAt } = cluster;
    await pass.refuseIfUnwanted(tx);
    const fault = pass.transfer.kind === "move" ? unfitToStop(cluster) : undefined;
    if (fault !== undefined) throw refusal(fault);
    if (firstReadyAt !== null && ["Ready", "Updating", "Degraded"].includes(status.phase)) {
      // It will start from nothing, as after a suspension, and that is no fault.
      const message = `The control plane restarts for a ${transferNoun(pass.transfer.kind)}.`;
      const report = { type: "Ready", status: "False", reason: "Restarting", message } as const;
      const conditions = [
        ...stampConditions(status.conditions, [report], new Date()),
        ...status.conditions.filter(({ type }) => type !== report.type),
      ];
      await tx.clusters.update(id, { status: { ...status, phase: "Provisioning", conditions, steps: [] } });
    }
    return { ...phaseChange("switching"), digest };
  });
}
