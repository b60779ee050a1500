import { describe, it } from "vitest";
import { obstacleVariable } from "./confinement.ts";

/** A suite that needs the testbed. Where there can be none it is skipped, and under CI=true it fails. */
export function describeWithNodes(title: string, suite: () => void): void {
  const obstacle = process.env[obstacleVariable];
  if (obstacle === undefined) describe(title, suite);
  else if (process.env.CI !== "true") describe.skip(title, suite);
  else {
    it(title, () => {
      throw new Error(`CI must run the tests with real nodes. ${obstacle}`);
    });
  }
}
