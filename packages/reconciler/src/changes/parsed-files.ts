import type { JsonObject } from "@airfield/domain";

/** Smaller files cost next to nothing to open again. */
const smallestBytes = 256 * 1024;
const totalBytes = 64 * 1024 * 1024;
const unusedMs = 5 * 60_000;

/**
 * The objects of large files, which never change, for as long as drift checks keep asking for them. When it is full it
 * takes no more: the checks come round in a cycle, so to evict the oldest would lose each file just before its turn.
 */
export class ParsedFiles {
  private readonly files = new Map<string, { objects: JsonObject[]; expiry: NodeJS.Timeout }>();
  private bytes = 0;

  /** Callers share the objects, and must not change them. */
  async objectsOf(id: string, open: () => Promise<Buffer>): Promise<JsonObject[]> {
    const known = this.files.get(id);
    known?.expiry.refresh();
    if (known) return known.objects;
    const content = await open();
    const objects: JsonObject[] = JSON.parse(String(content));
    const { length } = content;
    if (length >= smallestBytes && this.bytes + length <= totalBytes && !this.files.has(id)) {
      this.bytes += length;
      this.files.set(id, { objects, expiry: setTimeout(this.forget.bind(this, id, length), unusedMs).unref() });
    }
    return objects;
  }

  private forget(id: string, length: number): void {
    this.files.delete(id);
    this.bytes -= length;
  }
}
