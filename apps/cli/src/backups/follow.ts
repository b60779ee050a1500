import type { TransferView } from "@airfield/domain";
import type { Command } from "commander";
import { type Patience, progress } from "../frame/index.ts";
import { pollWhile } from "../upgrades/poll.ts";

export function withGiveUpWrites(command: Command): Command {
  return command.option("--give-up-writes", "go back from a copy that is lost, without what it may have taken");
}

/** Under `--wait`, says each phase until the restore or move has ended, and throws if it failed or needs a person. */
export async function followTransfer<Value>(
  first: Value,
  read: () => Promise<Value>,
  transferOf: (value: Value) => TransferView | null,
  patience: Patience | undefined,
): Promise<Value> {
  const { transferPhaseTitles } = await import("@airfield/domain");
  const id = transferOf(first)?.id;
  let said = "";
  return pollWhile(first, read, patience, (value) => {
    const transfer = transferOf(value);
    if (transfer === null || transfer.id !== id) {
      throw new Error("Another restore or move has taken its place. `airfield event list` says how this one ended.");
    }
    if (transfer.phase === "failed" || transfer.awaitsDecision) throw new Error(transfer.message);
    if (transfer.phase === "succeeded") return undefined;
    const state = `${transferPhaseTitles[transfer.phase]}. ${transfer.message}`.trim();
    if (state !== said) progress(state);
    said = state;
    return `${state} It is not cancelled.`;
  });
}
