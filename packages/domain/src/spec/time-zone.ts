import { getAllTimezones } from "countries-and-timezones";
import { refusal } from "./findings.ts";
import { closestWord, quoted } from "./wording.ts";

// Go finds a zone by its exact file name, and falls back to UTC in silence. Intl cannot supply those names: it accepts
// ones that IANA lacks (PST, +01:00) and turns Asia/Kolkata into Asia/Calcutta. "Factory" is a placeholder, not a zone.
const zones = Object.keys(getAllTimezones({ deprecated: true })).filter((zone) => zone !== "Factory");

export function readTimeZone(raw: string): string {
  const typed = raw.trim().toLowerCase().replaceAll(" ", "_");
  const zone = zones.find((name) => name.toLowerCase() === typed);
  if (zone !== undefined) return zone;
  const suggestion = zones.find((name) => name.toLowerCase().endsWith(`/${typed}`)) ?? closestWord(typed, zones);
  const wayOut =
    suggestion === undefined ? "Use a name such as Europe/Berlin or UTC." : `Did you mean "${suggestion}"?`;
  throw refusal(`${quoted(raw)} is not an IANA time zone. ${wayOut}`);
}
