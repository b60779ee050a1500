import { refuseField } from "@airfield/domain";
import { type AnyTRPCProcedure, callTRPCProcedure, getTRPCErrorShape, type TRPCError } from "@trpc/server";
import { toTrpcError } from "../errors.ts";
import { appRouter } from "../router.ts";
import type { ApiContext } from "../trpc.ts";
import type { EventSource } from "./event-stream.ts";

const procedures = Object.entries(appRouter._def.procedures as unknown as Record<string, AnyTRPCProcedure>);

export const subscriptionPaths: ReadonlySet<string> = new Set(
  procedures.flatMap(([path, { _def }]) => (_def.type === "subscription" ? [path] : [])),
);

function parseInput(text: string | null): unknown {
  try {
    return text ? JSON.parse(text) : undefined;
  } catch {
    throw refuseField("input", "This is not JSON.");
  }
}

/** A reader that reconnects says in a header where it was, which outranks where it first asked to begin. */
function inputOf({ url, headers }: Request): unknown {
  const { searchParams } = new URL(url);
  const input = parseInput(searchParams.get("input"));
  const lastEventId = headers.get("last-event-id") ?? searchParams.get("lastEventId");
  return lastEventId && typeof input === "object" ? { ...input, lastEventId } : input;
}

export function subscription(
  request: Request,
  path: string,
  ctx: ApiContext,
  onError: (error: TRPCError) => void,
): EventSource {
  const call = { path, ctx, type: "subscription" } as const;
  return {
    open: (signal) =>
      callTRPCProcedure({
        ...call,
        router: appRouter,
        getRawInput: async () => inputOf(request),
        signal,
        batchIndex: 0,
      }),
    describe(thrown) {
      const error = toTrpcError(thrown);
      onError(error);
      return getTRPCErrorShape({ ...call, config: appRouter._def._config, error, input: undefined });
    },
  };
}
