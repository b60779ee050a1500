import type { Clock } from "@airfield/domain";
import type { Prisma } from "./generated/client.ts";

/** The pool, or one transaction. */
export type Client = Prisma.TransactionClient;

export interface Connection {
  client: Client;
  clock: Clock;
}

export function asJson(value: object): Prisma.InputJsonObject {
  return value as Prisma.InputJsonObject;
}
