import { smallestControlPlaneMib } from "@airfield/domain";
import { Repository } from "../repository.ts";

export class ShortageRepository extends Repository {
  /** The MiB that were free when the region's shortage began or changed its degree, or undefined if it has none. */
  async freeMib(regionId: string): Promise<number | undefined> {
    return (await this.client.memoryShortage.findUnique({ where: { regionId } }))?.freeMib;
  }

  /** The same, but only if no control plane fits at all. */
  async freeMibIfFull(regionId: string): Promise<number | undefined> {
    const freeMib = await this.freeMib(regionId);
    return freeMib !== undefined && freeMib < smallestControlPlaneMib ? freeMib : undefined;
  }

  async note(regionId: string, freeMib: number): Promise<void> {
    await this.client.$executeRaw`
      INSERT INTO "MemoryShortage" ("regionId", "freeMib") VALUES (${regionId}, ${freeMib})
      ON CONFLICT ("regionId") DO UPDATE SET "freeMib" = excluded."freeMib"`;
  }

  async end(regionId: string): Promise<void> {
    await this.client.memoryShortage.deleteMany({ where: { regionId } });
  }
}
