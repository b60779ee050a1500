import type { RevocationPreview } from "@airfield/domain";
import type { Command } from "commander";
import { confirm, print, progress, repeated, table, withYes } from "../frame/index.ts";

export function withTakeOver(command: Command): Command {
  return withYes(command)
    .option("--take-over <id>", 'keep this working, as yours: an id from the list, or "all"; repeatable', repeated)
    .option("--dry-run", "only list what would end");
}

export interface TakeOverFlags {
  takeOver?: string[];
  dryRun?: boolean;
}

async function describeLoss(preview: RevocationPreview, takeOver: string[] = []): Promise<string> {
  const { items, clusters } = preview;
  const { bundlesHeldBy, describeAccess, keptIds } = await import("@airfield/domain");
  const kept = keptIds(items, takeOver);
  const made = table(items, {
    "Made with this access": describeAccess,
    Id: ({ id }) => id,
    Organisation: ({ org }) => org,
    Outcome: ({ id }) => (kept.has(id) ? "stays" : "ends"),
  });
  const rotations = clusters.flatMap(({ org, name }) =>
    ["service-account-key", "ca"].map((target) => `  airfield cluster rotate ${name} ${target} --org ${org}`),
  );
  const inside = "Tokens and certificates that were made inside clusters live on, until these rotations end them:";
  const updates = bundlesHeldBy(preview, takeOver).map(
    ({ org, name }) => `  airfield bundle update ${name} --org ${org}`,
  );
  const held =
    "These bundles will be held: not repaired, and not given to new clusters, until a member takes them over:";
  return [
    items.length > 0 ? made : "Nothing else ends with this access.",
    ...(updates.length > 0 ? [`\n${held}`, ...updates] : []),
    ...(clusters.length > 0 ? [`\n${inside}`, ...rotations] : []),
  ].join("\n");
}

/** Lists what ends, also for a script, and then asks. Says whether to go on. */
export async function confirmLoss(command: Command, preview: RevocationPreview, question?: string): Promise<boolean> {
  const { takeOver, dryRun } = command.opts<TakeOverFlags>();
  const list = await describeLoss(preview, takeOver);
  if (dryRun) {
    await print(command, preview, () => list);
    return false;
  }
  if (preview.items.length + preview.clusters.length + preview.bundles.length > 0) progress(`${list}\n`);
  const offer = preview.mayTakeOver && preview.items.length > 0 && takeOver === undefined;
  const hint = offer ? "To keep something working, answer no and add --take-over ID. " : "";
  if (question !== undefined) await confirm(command, hint + question);
  return true;
}
