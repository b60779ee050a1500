import { isRecord, type JsonValue } from "@airfield/domain";

/** Whether `live` has everything that `wanted` states. Fields that the server or others added do not count. */
export function satisfies(live: unknown, wanted: JsonValue): boolean {
  if (Array.isArray(wanted)) {
    // The server leaves out empty lists and maps.
    const items = live ?? [];
    if (!Array.isArray(items) || items.length !== wanted.length) return false;
    return wanted.every((item, index) => satisfies(items[index], item));
  }
  if (typeof wanted === "object" && wanted !== null) {
    const fields = live ?? {};
    return isRecord(fields) && Object.entries(wanted).every(([key, value]) => satisfies(fields[key], value));
  }
  return (live ?? null) === wanted;
}
