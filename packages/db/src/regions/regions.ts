import {
  type JsonObject,
  localRegionId,
  type RegionAccess,
  type RegionHealth,
  type RegionState,
  uncheckedRegion,
} from "@airfield/domain";
import { asJson } from "../client.ts";
import type { Region } from "../generated/client.ts";
import { Repository } from "../repository.ts";

export interface RegionRecord {
  id: string;
  name: string;
  description: string;
  state: RegionState;
  access: RegionAccess;
  sealedKubeconfig: string | null;
  /** Null for the embedded runtime. */
  options: JsonObject | null;
  revision: number;
  maxClusters: number | null;
  health: RegionHealth;
  createdAt: Date;
}

export type NewRegion = Omit<RegionRecord, "state" | "revision" | "createdAt">;

export function toRegion({ heldName: _, ...row }: Region): RegionRecord {
  return row as RegionRecord;
}

const notRemoved = { state: { not: "removed" } };

export class RegionRepository extends Repository {
  /** Says false when the id exists, or a region in service has the name. */
  async insert({ options, ...region }: NewRegion): Promise<boolean> {
    const data = { ...region, options: options ? asJson(options) : undefined, heldName: region.name };
    return (await this.client.region.createMany({ data, skipDuplicates: true })).count === 1;
  }

  /** Safe to repeat. If the operator removed it, it stays removed. */
  async registerLocal(): Promise<void> {
    await this.insert({
      id: localRegionId,
      name: localRegionId,
      description: "The machine that Airfield runs on",
      access: "embedded",
      sealedKubeconfig: null,
      options: null,
      maxClusters: null,
      health: uncheckedRegion(new Date()),
    });
  }

  async find(id: string): Promise<RegionRecord | undefined> {
    const row = await this.client.region.findFirst({ where: { id, ...notRemoved } });
    return row ? toRegion(row) : undefined;
  }

  async ofCluster(clusterId: string): Promise<RegionRecord | undefined> {
    const row = await this.client.region.findFirst({ where: { clusters: { some: { id: clusterId } } } });
    return row ? toRegion(row) : undefined;
  }

  /** By name. Of two with one name, the one in service comes first. */
  async all(): Promise<RegionRecord[]> {
    const rows = await this.client.region.findMany({
      where: notRemoved,
      orderBy: [{ name: "asc" }, { heldName: { sort: "asc", nulls: "last" } }, { createdAt: "desc" }],
    });
    return rows.map(toRegion);
  }
}
