import type { Call } from "../call.ts";
import type { Readers } from "./readers.ts";
import { ReadingThread } from "./reading-thread.ts";

const small = new ReadingThread(60_000);
/** A large bundle takes seconds, for which no small file is to wait. */
const large = new ReadingThread(1000);

const largeLength = 512 * 1024;

export function readAside<Name extends keyof Readers>(
  { actor }: Pick<Call, "actor">,
  reader: Name,
  ...inputs: Parameters<Readers[Name]>
): Promise<ReturnType<Readers[Name]>> {
  const isLarge = reader === "readBundleAsJson" && String(inputs[0]).length > largeLength;
  return (isLarge ? large : small).read(actor.id, reader, ...inputs);
}
