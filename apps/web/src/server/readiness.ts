import type { CoreServices } from "@airfield/core";
import { withDeadline } from "@airfield/domain";

const probeDeadlineMs = 2000;

/** Names what fails but not why: the route is open to anyone, and causes quote addresses. */
export async function readiness({ store, jobs, log }: CoreServices): Promise<Response> {
  const probe = (name: string, ping: Promise<void>): Promise<string> =>
    withDeadline(ping, probeDeadlineMs, name).then(
      () => "ok",
      (error: unknown) => {
        log.warn({ error }, `${name} is not answering`);
        return "unreachable";
      },
    );
  const [postgres, valkey] = await Promise.all([probe("Postgres", store.ping()), probe("Valkey", jobs.ping())]);
  const ready = postgres === "ok" && valkey === "ok";
  return Response.json({ ready, checks: { postgres, valkey } }, { status: ready ? 200 : 503 });
}
