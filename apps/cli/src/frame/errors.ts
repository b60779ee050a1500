import { CommanderError } from "commander";
import { environment } from "../environment.ts";
import { progress } from "./output.ts";

/** Input that the CLI itself refuses. It exits with 2; any other error exits with 1. */
export class RefusedInput extends Error {
  override readonly name = "RefusedInput";
}

const refusedStatuses = [400, 409, 413];
const refusedCodes = ["invalid", "conflict", "too_large"];

function isRefusal(error: Error): boolean {
  if (error instanceof RefusedInput) return true;
  return error.name === "AirfieldError" && "code" in error && refusedCodes.includes(String(error.code));
}

function remedyFor(status: number | undefined): string | undefined {
  if (status === 401) {
    return environment.AIRFIELD_TOKEN
      ? "AIRFIELD_TOKEN was not accepted. It may have expired or been revoked."
      : "The saved token was not accepted. Run `airfield login`.";
  }
  if (status !== undefined) return undefined;
  return environment.AIRFIELD_URL
    ? "Check AIRFIELD_URL, and that Airfield is running there."
    : "If it runs on this machine, `airfield status` shows its services and `airfield up --detach` starts them.";
}

async function explain(error: unknown): Promise<{ message: string; refused: boolean }> {
  if (!(error instanceof Error)) return { message: String(error), refused: false };
  const failure = error.name === "TRPCClientError" ? (await import("@airfield/client")).failureOf(error) : undefined;
  if (failure === undefined) return { message: error.message, refused: isRefusal(error) };
  return {
    message: [failure.message, remedyFor(failure.status)].filter(Boolean).join("\n"),
    refused: refusedStatuses.includes(failure.status ?? 0),
  };
}

/** Says what went wrong on stderr, and gives the exit code. */
export async function reportError(error: unknown): Promise<number> {
  // Commander has already printed its help or its complaint.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const { message, refused } = await explain(error);
  progress(`error: ${message.replaceAll("\n", "\n       ")}`);
  return refused ? 2 : 1;
}
