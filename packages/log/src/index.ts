import type { Logger } from "@airfield/domain";
import { type DestinationStream, pino } from "pino";

export * from "./call-ids.ts";

const secretFields = [
  "password",
  "token",
  "secret",
  "privateKey",
  "adminKey",
  "signerKey",
  "authorization",
  "cookie",
  "kubeconfig",
];

// Libraries hang requests and connection options on their errors, so only these three parts are kept.
function describeError(error: unknown): unknown {
  return error instanceof Error ? { type: error.name, message: error.message, stack: error.stack } : String(error);
}

function ignore(): void {}

/** On a full disk lines are lost, and the process goes on. pino's own destination would throw, and hang at exit. */
export function forgiving(stream: NodeJS.WriteStream): DestinationStream {
  return stream.off("error", ignore).on("error", ignore);
}

export function createLogger(service: string, level = "info", destination = forgiving(process.stdout)): Logger {
  return pino(
    {
      level,
      base: { service },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label: string) => ({ level: label }) },
      serializers: { error: describeError },
      redact: secretFields.flatMap((field) => [field, `*.${field}`]),
    },
    destination,
  );
}
