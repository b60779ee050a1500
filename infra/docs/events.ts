import { eventCatalogue } from "@airfield/domain";
import { code, table } from "./markdown.ts";

export function eventsReference(): string {
  const alike = Map.groupBy(Object.entries(eventCatalogue), ([, description]) => JSON.stringify(description));
  const rows = [...alike.values()].flatMap((events) =>
    events
      .slice(0, 1)
      .map(([, description]) => [
        events.map(([type]) => code(type)).join(", "),
        description.when,
        "data" in description ? description.data.map(code).join(", ") : "",
      ]),
  );
  return table(["Type", "When", "Further data"], rows);
}
