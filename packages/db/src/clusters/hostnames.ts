import { Repository } from "../repository.ts";

export interface HostnameRecord {
  name: string;
  clusterId: string;
  isDefault: boolean;
  retiresAt: Date | null;
  forced: boolean;
}

export interface HostnameHolder extends HostnameRecord {
  cluster: { name: string; organizationId: string };
}

export class HostnameRepository extends Repository {
  /** Makes the name the cluster's, and returns undefined; or leaves it alone and returns who has it. */
  async claim(name: string, clusterId: string, isDefault = false): Promise<HostnameHolder | undefined> {
    // A conflicting row is locked even where it is not updated, so the holder cannot change before it is read.
    const claimed = await this.client.$executeRaw`
      INSERT INTO "Hostname" (name, "clusterId", "isDefault") VALUES (${name}, ${clusterId}, ${isDefault})
      ON CONFLICT (name) DO UPDATE SET "retiresAt" = NULL WHERE "Hostname"."clusterId" = ${clusterId}`;
    if (claimed === 1) return undefined;
    return this.client.hostname.findUniqueOrThrow({
      where: { name },
      include: { cluster: { select: { name: true, organizationId: true } } },
    });
  }

  async isHeld(name: string): Promise<boolean> {
    return (await this.client.hostname.count({ where: { name } })) > 0;
  }

  /** The organisation that the operator has kept the name for, if any. That holds until the transaction ends. */
  async holdAssignee(name: string): Promise<string | undefined> {
    await this.client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`airfield hostname ${name}`}))`;
    return (await this.client.assignedHostname.findUnique({ where: { name } }))?.organizationId;
  }

  /** Returns who has the name now. */
  async assign(name: string, organizationId: string): Promise<HostnameHolder | undefined> {
    await this.holdAssignee(name);
    await this.client.assignedHostname.upsert({
      where: { name },
      create: { name, organizationId },
      update: { organizationId },
    });
    const include = { cluster: { select: { name: true, organizationId: true } } };
    return (await this.client.hostname.findUnique({ where: { name }, include })) ?? undefined;
  }

  async retire(clusterId: string, name: string, retiresAt: Date, forced = false): Promise<void> {
    await this.client.hostname.updateMany({
      where: { clusterId, name, isDefault: false },
      data: { retiresAt, forced },
    });
  }

  /** Frees those of the names that are still retiring. */
  async release(clusterId: string, names: string[]): Promise<void> {
    await this.client.hostname.deleteMany({ where: { clusterId, name: { in: names }, retiresAt: { not: null } } });
  }
}
