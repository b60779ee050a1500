import { type StageName, stages } from "./stages.ts";

/** Two lists of stages that run side by side. What the second prints is held back until both have ended. */
export interface Round {
  shown: StageName[];
  beside?: StageName[];
}

const usual: Round[] = [
  // `types` and `portal` both write to apps/web/.next.
  { shown: ["lint", "imports", "pure"], beside: ["types", "portal"] },
  { shown: ["simulated", "integration"], beside: ["e2e", "nodes"] },
];

const long: Round[] = [{ shown: ["long-simulated", "long-integration", "long-nodes"], beside: ["long-e2e"] }];

export const choices: readonly string[] = ["long", ...Object.keys(stages)];

export function scheduleOf(choice: string | undefined): Round[] | undefined {
  if (choice === undefined) return usual;
  if (choice === "long") return long;
  return Object.hasOwn(stages, choice) ? [{ shown: [choice as StageName] }] : undefined;
}
