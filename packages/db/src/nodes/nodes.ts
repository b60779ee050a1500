import type { Enrolment, NodeFacts } from "@airfield/domain";
import { Repository } from "../repository.ts";

export interface NodeRecord extends Enrolment {
  facts: NodeFacts;
  /** When it last asked for a certificate with a token. */
  enrolledAt: Date | null;
}

export class NodeRepository extends Repository {
  /** In order of name. */
  async ofCluster(clusterId: string, page: { after?: string; limit?: number } = {}): Promise<NodeRecord[]> {
    const rows = await this.client.node.findMany({
      where: { clusterId, name: { gt: page.after } },
      select: { facts: true, endpoint: true, authorityId: true, enrolledAt: true },
      orderBy: { name: "asc" },
      take: page.limit,
    });
    return rows as NodeRecord[];
  }

  async add(cluster: { id: string; organizationId: string }, nodes: NodeRecord[]): Promise<void> {
    const { id: clusterId, organizationId } = cluster;
    await this.client.node.createMany({
      data: nodes.map((node) => ({ ...node, clusterId, organizationId, name: node.facts.name })),
    });
  }

  async remove(clusterId: string, names: string[]): Promise<void> {
    await this.client.node.deleteMany({ where: { clusterId, name: { in: names } } });
  }
}
