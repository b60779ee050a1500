import {
  AirfieldError,
  type ErrorCode,
  type FieldIssue,
  isAirfieldError,
  refuseFields,
  shortened,
  zodIssues,
} from "@airfield/domain";
import { type TRPC_ERROR_CODE_KEY, TRPCError } from "@trpc/server";
import type { z } from "zod";

export interface ErrorBody {
  code: TRPC_ERROR_CODE_KEY;
  message: string;
  issues: readonly FieldIssue[];
}

const trpcCodes: Record<ErrorCode, TRPC_ERROR_CODE_KEY> = {
  invalid: "BAD_REQUEST",
  unauthenticated: "UNAUTHORIZED",
  forbidden: "FORBIDDEN",
  not_found: "NOT_FOUND",
  conflict: "CONFLICT",
  too_large: "PAYLOAD_TOO_LARGE",
  rate_limited: "TOO_MANY_REQUESTS",
  unavailable: "SERVICE_UNAVAILABLE",
};

function refusalIn(error: unknown): AirfieldError | undefined {
  if (isAirfieldError(error)) return error;
  if (!(error instanceof TRPCError)) return undefined;
  if (error.code === "BAD_REQUEST" && error.cause?.name === "ZodError") {
    return refuseFields(zodIssues(error.cause as z.ZodError));
  }
  return refusalIn(error.cause);
}

export function toTrpcError(error: unknown): TRPCError {
  const refusal = refusalIn(error);
  if (refusal) return new TRPCError({ code: trpcCodes[refusal.code], message: refusal.message, cause: refusal });
  return error instanceof TRPCError ? error : new TRPCError({ code: "INTERNAL_SERVER_ERROR", cause: error });
}

/** For the refusals of one request, without their envelopes. */
const roomInBytes = 40_000;

/** In JSON one character can take six bytes, so the limits of an AirfieldError do not bound an answer. */
function fitted(body: ErrorBody, bytes: number): ErrorBody {
  const sizeOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));
  let { message, issues } = body;
  while (sizeOf(message) > bytes / 2) message = shortened(message, Math.floor(message.length / 2));
  while (sizeOf(issues) > bytes - sizeOf(message)) issues = issues.slice(0, issues.length >> 1);
  return { ...body, message, issues };
}

/** What a caller may see. A fault's own message can quote queries and addresses, so it only goes to the log. */
export function errorBody(error: TRPCError, requestId: string | undefined, calls = 1): ErrorBody {
  if (error.code !== "INTERNAL_SERVER_ERROR") {
    const body = { code: error.code, message: error.message, issues: refusalIn(error)?.issues ?? [] };
    return fitted(body, roomInBytes / calls);
  }
  const reference = requestId ? ` The operator can find the cause in the log under request ${requestId}.` : "";
  return { code: error.code, message: `Airfield could not complete the request.${reference}`, issues: [] };
}

export function notSignedIn(): AirfieldError {
  return new AirfieldError("unauthenticated", "Sign in, or send a valid token as `Authorization: Bearer TOKEN`.");
}
