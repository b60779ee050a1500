import { z } from "zod";

export const upgradeStage = z.enum(["fetching", "priming", "starting", "switching"]);
export type UpgradeStage = z.infer<typeof upgradeStage>;

export const upgradeStageTitles: Record<UpgradeStage, string> = {
  fetching: "Fetch the new version, and back up",
  priming: "Run it once in private, without webhooks",
  starting: "Start the new API server beside the old",
  switching: "Move clients over, then replace the controllers",
};

export const upgradeProgress = z.object({
  from: z.string(),
  to: z.string(),
  stage: upgradeStage,
  startedAt: z.iso.datetime(),
});
export type UpgradeProgress = z.infer<typeof upgradeProgress>;
