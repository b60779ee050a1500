import type { Maker } from "../identity/index.ts";
import { Repository } from "../repository.ts";

export interface HookRecord {
  id: string;
  /** Null for a platform-wide hook. */
  organizationId: string | null;
  url: string;
  description: string;
  sealedSecret: string;
  sealedPreviousSecret: string | null;
  previousSecretEndsAt: Date | null;
  failures: number;
  createdByName: string | null;
  disabledAt: Date | null;
  createdAt: Date;
}

export class HookRepository extends Repository {
  /** Stands in for the organisation's row, which platform-wide hooks lack. */
  async lockPlatformHooks(): Promise<void> {
    await this.client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('airfield hooks'))`;
  }

  create(
    data: Pick<HookRecord, "id" | "organizationId" | "url" | "description" | "sealedSecret"> & Maker,
  ): Promise<HookRecord> {
    return this.client.hook.create({ data });
  }

  async find(id: string): Promise<HookRecord | undefined> {
    return (await this.client.hook.findUnique({ where: { id } })) ?? undefined;
  }

  list(organizationId: string | null): Promise<HookRecord[]> {
    return this.client.hook.findMany({ where: { organizationId }, orderBy: [{ createdAt: "asc" }, { id: "asc" }] });
  }

  setSecrets(
    id: string,
    data: Pick<HookRecord, "sealedSecret" | "sealedPreviousSecret" | "previousSecretEndsAt">,
  ): Promise<HookRecord> {
    return this.client.hook.update({ where: { id }, data });
  }

  /** Resumes a hook that is disabled or pausing, but does not end a worker's hold. */
  async endPause(id: string): Promise<void> {
    await this.client.hook.updateMany({ where: { id }, data: { disabledAt: null } });
    await this.client.hook.updateMany({ where: { id, holder: null }, data: { heldUntil: null } });
  }

  async remove(id: string): Promise<void> {
    await this.client.hook.deleteMany({ where: { id } });
  }
}
