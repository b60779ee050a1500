import { type Clock, systemClock } from "@airfield/domain";
import type { Client, Connection } from "./client.ts";
import { Prisma } from "./generated/client.ts";

export abstract class Repository {
  protected readonly client: Client;
  protected readonly clock: Clock;

  constructor({ client, clock }: Connection) {
    this.client = client;
    this.clock = clock;
  }

  /** The time, in SQL. Real time is the database's, so that the clocks of workers need not agree. */
  protected get now(): Prisma.Sql {
    return this.timeOr(Prisma.sql`now()`);
  }

  /** Unlike `now`, it goes on during a transaction. */
  protected get instant(): Prisma.Sql {
    return this.timeOr(Prisma.sql`clock_timestamp()`);
  }

  protected timeOr(databaseTime: Prisma.Sql): Prisma.Sql {
    return this.clock === systemClock ? databaseTime : Prisma.sql`${this.clock.now()}::timestamptz`;
  }
}
