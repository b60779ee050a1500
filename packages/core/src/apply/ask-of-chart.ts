import type { Requests } from "@airfield/jobs";
import type { Call } from "../call.ts";
import { Lines } from "../lines.ts";

const patienceMs = 90_000;
const lines = new Lines();

/** A slow repository or template holds a worker's slot for a minute, so an organisation gets one at a time. */
export function askOfChart<Name extends "storeChart" | "checkChart">(
  call: Call,
  organizationId: string | null,
  name: Name,
  input: Requests[Name]["input"],
): Promise<Requests[Name]["output"]> {
  return lines.join(`${name} ${organizationId}`, () => call.jobs.ask(name, input, patienceMs));
}
