import { expect, it } from "vitest";
import { z } from "zod";
import { toView } from "../src/index.ts";

const place = z.object({ id: z.string(), since: z.iso.datetime().nullable() });
const view = z.object({
  home: place.nullable(),
  spare: place.optional(),
  visited: z.array(place),
  labels: z.record(z.string(), z.string()),
});
const stored = { id: "a", since: new Date(0), sealedKey: "secret" };
const shown = { id: "a", since: "1970-01-01T00:00:00.000Z" };

it("leaves out every field that the view does not name, and writes dates as text, at every depth", () => {
  const record = { home: stored, spare: stored, visited: [stored], labels: { env: "test" }, tokenHash: "secret" };
  expect(toView(view, record)).toStrictEqual({ home: shown, spare: shown, visited: [shown], labels: { env: "test" } });
});

it("keeps a null, and adds no field that is absent", () => {
  const record = { home: null, visited: [{ id: "b", since: null }], labels: {} };
  expect(toView(view, record)).toStrictEqual(record);
});
