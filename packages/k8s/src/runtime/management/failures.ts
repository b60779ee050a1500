import { AirfieldError, errorMessage } from "@airfield/domain";
import { KubernetesError } from "../../api-error.ts";

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  const cause = error instanceof Error && error.cause instanceof KubernetesError ? error.cause : error;
  return cause instanceof KubernetesError && statuses.includes(cause.status);
}

/** `doing` completes "it refused to ...". Tenants read this, so it does not name the management cluster's address. */
export function managementFailure(error: unknown, doing: string): AirfieldError {
  const status = error instanceof KubernetesError ? error.status : 0;
  const cause = errorMessage(error).replace(/\.$/, "");
  const messages: Record<number, string> = {
    0: `The management cluster does not answer (${cause.replace(/ \S+:\d+$/, "")}).`,
    401: "The management cluster does not accept Airfield's credentials.",
  };
  const message = messages[status] ?? `The management cluster refused to ${doing}: ${cause}.`;
  return Object.assign(new AirfieldError("unavailable", message), { cause: error });
}
