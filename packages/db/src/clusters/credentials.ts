import { type CredentialName, type CredentialSlot, newId, poolOrganizationId } from "@airfield/domain";
import { readWhole } from "../read-whole.ts";
import { Repository } from "../repository.ts";

export interface NewCredential {
  name: CredentialName;
  slot: CredentialSlot;
  /** A certificate or a public key in PEM; empty for a symmetric key. */
  publicPart: string;
  sealedKey: string;
  notAfter: Date | null;
  renewAt: Date | null;
  reason: string;
  issuedAt: Date;
}

export interface CredentialRecord extends NewCredential {
  id: string;
  clusterId: string;
}

export interface FleetCertificate extends CredentialRecord {
  notAfter: Date;
  clusterName: string;
  organizationName: string;
}

/** Trusted by nothing and shown to nobody. A rotation keeps it only to see that API servers refuse it. */
const retiredSlot = "retired";

export class CredentialRepository extends Repository {
  async ofCluster(clusterId: string): Promise<CredentialRecord[]> {
    const rows = await this.client.credential.findMany({
      where: { clusterId, slot: { not: retiredSlot } },
      orderBy: [{ name: "asc" }, { slot: "asc" }],
    });
    return rows as CredentialRecord[];
  }

  /** Fails if a slot is filled: a CA is never overwritten. */
  async add(clusterId: string, credentials: NewCredential[]): Promise<void> {
    await this.client.credential.createMany({
      data: credentials.map((credential) => ({ ...credential, id: newId("k"), clusterId })),
    });
  }

  async remove(clusterId: string, names: readonly CredentialName[], slot: CredentialSlot): Promise<void> {
    await this.client.credential.deleteMany({ where: { clusterId, name: { in: [...names] }, slot } });
  }

  async move(
    clusterId: string,
    names: readonly CredentialName[],
    from: CredentialSlot,
    to: CredentialSlot,
  ): Promise<void> {
    await this.client.credential.updateMany({
      where: { clusterId, name: { in: [...names] }, slot: from },
      data: { slot: to },
    });
  }

  async retirePrevious(clusterId: string, names: readonly CredentialName[]): Promise<void> {
    const where = { clusterId, name: { in: [...names] }, slot: "previous" };
    await this.client.credential.updateMany({ where, data: { slot: retiredSlot } });
  }

  /** As they were before. */
  async retired(clusterId: string): Promise<CredentialRecord[]> {
    const rows = await this.client.credential.findMany({ where: { clusterId, slot: retiredSlot } });
    return rows.map((row) => ({ ...row, slot: "previous" }) as CredentialRecord);
  }

  async removeRetired(clusterId: string): Promise<void> {
    await this.client.credential.deleteMany({ where: { clusterId, slot: retiredSlot } });
  }

  /** Every cluster's certificates, soonest expiry first. */
  async byExpiry(limit: number, after?: { notAfter: Date; id: string }): Promise<FleetCertificate[]> {
    const past = after
      ? { notAfter: { gte: after.notAfter }, OR: [{ notAfter: { gt: after.notAfter } }, { id: { gt: after.id } }] }
      : { notAfter: { not: null } };
    const rows = await readWhole(() =>
      this.client.credential.findMany({
        where: { ...past, slot: { not: retiredSlot }, cluster: { organizationId: { not: poolOrganizationId } } },
        orderBy: [{ notAfter: "asc" }, { id: "asc" }],
        take: limit,
        include: { cluster: { select: { name: true, organization: { select: { slug: true } } } } },
      }),
    );
    return rows.map(
      ({ cluster, ...row }) =>
        ({ ...row, clusterName: cluster.name, organizationName: cluster.organization.slug }) as FleetCertificate,
    );
  }
}
