import { startWeb, type TestWeb } from "@airfield/testkit";
import { addPerson, postAuth, signIn } from "@airfield/testkit/identity";
import { afterAll, beforeAll, describe, expect, it } from "vitest";

const org = "default";

let p: TestWeb;
beforeAll(async () => {
  p = await startWeb();
});
afterAll(() => p?.close());

describe("a live stream", () => {
  /** Resolves once the stream has begun, with the promise of all that follows. */
  async function open(headers, path = `live.organization?input=${JSON.stringify({ org })}`) {
    const response = await fetch(`${p.url}/api/trpc/${path}`, { headers });
    const reader = response.body.pipeThrough(new TextDecoderStream());
    let seen = "";
    for await (const text of reader.values({ preventCancel: true })) {
      seen += text;
      if (seen.includes("resync")) break;
    }
    expect(seen).toContain("resync");
    return { rest: Array.fromAsync(reader).then((parts) => parts.join("")) };
  }
  const bearer = ({ token }) => ({ authorization: `Bearer ${token}` });

  it.concurrent("ends with an error when its reader is removed", async () => {
    const person = await addPerson(p, { role: "viewer" });
    const { rest } = await open(bearer(person));
    await p.api.members.remove.mutate({ org, member: person.id });
    expect(await rest).toContain("NOT_FOUND");
  });

  it.concurrent("ends when its key expires", async () => {
    const key = await p.api.apiKeys.create.mutate({ org, name: "watcher", role: "viewer" });
    const { rest } = await open(bearer(key));
    await p.sql(`UPDATE "ApiKey" SET "expiresAt" = now() WHERE id = $1`, [key.id]);
    expect(await rest).toContain("UNAUTHORIZED");
  });

  it.concurrent("ends at sign-out", async () => {
    const { email, password } = await addPerson(p, { role: "viewer" });
    const cookie = await signIn(p.url, email, password);
    const { rest } = await open({ cookie });
    await postAuth(p.url, "/sign-out", {}, { cookie });
    expect(await rest).toContain("UNAUTHORIZED");
  });

  it.concurrent("of the platform ends when the operator's token is revoked", async () => {
    const token = await p.api.tokens.create.mutate({ name: "console" });
    const { rest } = await open(bearer(token), "live.platform");
    await p.api.tokens.revoke.mutate({ id: token.id });
    expect(await rest).toContain("UNAUTHORIZED");
  });
});
