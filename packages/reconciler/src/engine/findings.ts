import type { CredentialRecord, PlacementRecord } from "@airfield/db";
import type { ConditionReport, Observation } from "@airfield/domain";

/** What a step saw that status needs, whether or not the step is done. */
export interface Findings {
  placement?: PlacementRecord;
  credentials?: CredentialRecord[];
  endpoints?: { endpoint: string; directEndpoint: string };
  /** The endpoint was seen to serve the current certificate. */
  served?: boolean;
  observation?: Observation | undefined;
  /** The runtime was handed something new. */
  changed?: boolean;
  /** No process is left. */
  stopped?: boolean;
  /** The error of a component that cannot start with its settings. */
  startFailure?: string;
  /** Why a leaf that should have been issued was not. */
  certificateProblem?: { reason: string; message: string } | undefined;
  waker?: ConditionReport;
  /** What is not retired because nodes depend on it. */
  holds?: string[];
  /** The placements that were seen to be empty, and what was odd about them. */
  purged?: { placementIds: string[]; notes: string[] };
}

/** What a later step saw replaces what an earlier one did. */
export function findingsOf(outcomes: readonly { result: { found?: Findings | undefined } }[]): Findings {
  const all = outcomes.map(({ result }) => result.found ?? {});
  return Object.assign({}, ...all, { holds: all.flatMap(({ holds = [] }) => holds) });
}
