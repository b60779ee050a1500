import { Repository } from "../repository.ts";

export class ShortageRepository extends Repository {
  /** The MiB that were free when the region's shortage began, or undefined if it has none. */
  async freeMib(regionId: string): Promise<number | undefined> {
    return (await this.client.memoryShortage.findUnique({ where: { regionId } }))?.freeMib;
  }

  async begin(regionId: string, freeMib: number): Promise<void> {
    await this.client.memoryShortage.createMany({ data: { regionId, freeMib }, skipDuplicates: true });
  }

  async end(regionId: string): Promise<void> {
    await this.client.memoryShortage.deleteMany({ where: { regionId } });
  }
}
