import { errorMessage } from "@airfield/domain";

/** Where backup files are kept. A name may hold slashes. */
export interface BackupTarget {
  /** The file appears whole or not at all. An error of `content` is thrown as it is. */
  put(name: string, content: AsyncIterable<Uint8Array>): Promise<void>;
  get(name: string): AsyncIterable<Uint8Array>;
  /** Also removes what an interrupted `put` left. Safe to repeat. */
  remove(name: string): Promise<void>;
  close(): void;
}

/** The message is for tenants, so it names no path, bucket or host. The cause has those, for the log. */
export class TargetError extends Error {
  override readonly name = "TargetError";
  readonly missing: boolean;

  constructor(verb: "write" | "read" | "remove", cause: unknown) {
    const { code, name } = cause as { code?: unknown; name?: unknown };
    const kind = typeof code === "string" ? code : String(name);
    const missing = verb === "read" && (kind === "ENOENT" || kind === "NoSuchKey");
    super(missing ? "The backup's file is missing." : `Could not ${verb} the backup's file (${kind}).`, {
      cause: errorMessage(cause),
    });
    this.missing = missing;
  }
}

/** Runs `store`, and tells its own failures from those of what it stores. */
export async function storing(
  content: AsyncIterable<Uint8Array>,
  store: (content: AsyncIterable<Uint8Array>) => Promise<void>,
): Promise<void> {
  let failure: { error: unknown } | undefined;
  async function* watched(): AsyncGenerator<Uint8Array> {
    const chunks = content[Symbol.asyncIterator]();
    const noted = (error: unknown): never => {
      failure = { error };
      throw error;
    };
    try {
      for (let next = await chunks.next().catch(noted); !next.done; next = await chunks.next().catch(noted)) {
        yield next.value;
      }
    } finally {
      await chunks.return?.();
    }
  }
  try {
    await store(watched());
  } catch (error) {
    throw failure ? failure.error : new TargetError("write", error);
  }
}
