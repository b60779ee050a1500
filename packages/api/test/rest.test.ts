import { expect, it, vi } from "vitest";
import { openApiDocument } from "../src/http/openapi.ts";
import { handleRest } from "../src/http/rest.ts";

const context = { auth: { limits: { takeTurn: vi.fn() } }, source: {}, log: { info() {} }, actor: { id: "k1" } };
const tooLong = "x".repeat(65);

it.each([`takeOver=a&takeOver=b&takeOver=${tooLong}`, `takeOver=a,b,${tooLong}`, `takeOver=a&takeOver=b,${tooLong}`])(
  "reads a list in the query from repeats, which is OpenAPI's default, and from commas: %s",
  async (query) => {
    const request = new Request(`http://127.0.0.1/api/v1/orgs/acme/members/ada?${query}`, { method: "DELETE" });
    await expect(handleRest(request, context)).rejects.toThrow(/^takeOver\[2\]: /);
  },
);

it("keeps the description of an optional query parameter in the OpenAPI document", () => {
  const { parameters } = openApiDocument().paths["/orgs/{org}/clusters/{name}"].delete;
  expect(parameters.find(({ name }) => name === "backup").description).toMatch(/declines the final backup/);
});
