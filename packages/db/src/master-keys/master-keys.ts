import type { AuditedAction } from "../history/audit.ts";
import { Repository } from "../repository.ts";

export interface PublicMasterKey {
  label: string;
  sealingKey: string;
}

export interface MasterKeyRecord extends PublicMasterKey {
  slot: string | null;
  activatedAt: Date | null;
  resealedAt: Date | null;
}

export function masterKeyAction(label: string, verb: string): AuditedAction {
  return { organizationId: null, action: `master_key.${verb}`, target: { kind: "master key", id: label, name: label } };
}

export class MasterKeyRepository extends Repository {
  /** The newest first. */
  list(): Promise<MasterKeyRecord[]> {
    return this.client.masterKey.findMany({ orderBy: { createdAt: "desc" } });
  }

  async inSlot(slot: "current" | "next"): Promise<MasterKeyRecord | undefined> {
    return (await this.client.masterKey.findUnique({ where: { slot } })) ?? undefined;
  }

  /** Makes changes of slots take turns. */
  async lock(): Promise<void> {
    await this.client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('airfield master keys'))`;
  }

  /** Does nothing once a database has a current key. */
  async adoptFirst(key: PublicMasterKey): Promise<void> {
    const now = this.clock.now();
    const data = { ...key, slot: "current", activatedAt: now, resealedAt: now };
    await this.client.masterKey.createMany({ data, skipDuplicates: true });
  }

  /** Replaces a next key that has not sealed anything yet. */
  async propose(key: PublicMasterKey): Promise<void> {
    await this.client.masterKey.deleteMany({ where: { OR: [{ slot: "next" }, { label: key.label, slot: null }] } });
    await this.client.masterKey.create({ data: { ...key, slot: "next" } });
  }

  async activate(label: string): Promise<void> {
    await this.client.masterKey.updateMany({ where: { slot: "current" }, data: { slot: null } });
    await this.client.masterKey.update({
      where: { label },
      data: { slot: "current", activatedAt: this.clock.now() },
    });
  }

  /** Says false when another worker was first. */
  async markResealed(label: string): Promise<boolean> {
    const where = { label, resealedAt: null };
    return (await this.client.masterKey.updateMany({ where, data: { resealedAt: this.clock.now() } })).count === 1;
  }
}
