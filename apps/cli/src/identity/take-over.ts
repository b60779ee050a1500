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

async function describeLoss({ items, clusters }: RevocationPreview, takeOver: string[] = []): Promise<string> {
  const { describeAccess, keptIds } = await import("@airfield/domain");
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
  return [
    items.length > 0 ? made : "Nothing else ends with this access.",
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
  if (preview.items.length + preview.clusters.length > 0) progress(`${list}\n`);
  const offer = preview.mayTakeOver && preview.items.length > 0 && takeOver === undefined;
  const hint = offer ? "To keep something working, answer no and add --take-over ID. " : "";
  if (question !== undefined) await confirm(command, hint + question);
  return true;
}
