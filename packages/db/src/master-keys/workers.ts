import { Repository } from "../repository.ts";

export interface WorkerRecord {
  name: string;
  masterKeys: string[];
  heartbeats: number;
}

/** The workers that have started and not stopped, and the master keys that each can open. */
export class WorkerRepository extends Repository {
  list(): Promise<WorkerRecord[]> {
    return this.client.worker.findMany({ orderBy: { name: "asc" } });
  }

  async lacking(label: string): Promise<WorkerRecord[]> {
    return (await this.list()).filter(({ masterKeys }) => !masterKeys.includes(label));
  }

  async announce(name: string, masterKeys: string[]): Promise<void> {
    const update = { masterKeys, heartbeats: { increment: 1 } };
    await this.client.worker.upsert({ where: { name }, create: { name, masterKeys }, update });
  }

  /** Given `heartbeats`, only if it has announced itself no more since. */
  async remove(name: string, heartbeats?: number): Promise<void> {
    await this.client.worker.deleteMany({ where: { name, heartbeats } });
  }
}
