import type { TransferView } from "@airfield/domain";
import { type Patience, progress } from "../frame/index.ts";
import { pollWhile } from "../upgrades/poll.ts";

/** Under `--wait`, says each phase until the restore or move has ended, and throws if it failed. */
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
    if (transfer.phase === "failed") throw new Error(transfer.message);
    if (transfer.phase === "succeeded") return undefined;
    const state = `${transferPhaseTitles[transfer.phase]}. ${transfer.message}`.trim();
    if (state !== said) progress(state);
    said = state;
    return `${state} It is not cancelled.`;
  });
}
