import { rm } from "node:fs/promises";
import type { MeView } from "@airfield/domain";
import type { Command } from "commander";
import { forgetCredentials } from "../clusters/credential-cache.ts";
import { environment } from "../environment.ts";
import {
  canonicalUrl,
  confirm,
  connect,
  currentHome,
  details,
  globalFlags,
  leaf,
  print,
  progress,
  RefusedInput,
  readText,
  relativeTime,
  warn,
  withYes,
} from "../frame/index.ts";

/** Without an output stream, readline echoes nothing. */
async function askSecret(question: string): Promise<string> {
  const { createInterface } = await import("node:readline");
  const terminal = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(question);
  const answer = await new Promise<string>((resolve) =>
    terminal.once("line", resolve).once("close", () => resolve("")),
  );
  terminal.close();
  process.stderr.write("\n");
  return answer;
}

async function readToken(url: string): Promise<string> {
  if (process.stdin.isTTY) progress(`Create a personal token at ${url}/account?new-token and paste it here.`);
  const text = process.stdin.isTTY ? await askSecret("Token: ") : await readText("The token", "-", 1024);
  if (/^[!-~]+$/.test(text.trim())) return text.trim();
  throw new RefusedInput(`No token was given on the standard input. Create one at ${url}/account.`);
}

function describe(url: string, me: MeView): string {
  return details({
    Portal: url,
    [me.kind === "user" ? "Person" : "API key"]: me.email ?? me.name,
    Operator: me.operator || undefined,
    Organisations: me.organizations.map(({ name, role }) => `${name} (${role})`).join(", "),
    "Token expires": relativeTime(me.credential?.expiresAt) ?? "never",
  });
}

function warnOfEnvironment(url?: string): void {
  const named = environment.AIRFIELD_URL && canonicalUrl("AIRFIELD_URL", environment.AIRFIELD_URL);
  if (environment.AIRFIELD_TOKEN) warn("AIRFIELD_TOKEN is set, and is used in place of the saved sign-in.");
  else if (url && named && named !== url) warn("AIRFIELD_URL is set, and points commands at another portal.");
}

async function login(flags: { url?: string }, command: Command): Promise<void> {
  const [{ readSignIn, saveSignIn }, { createAirfieldClient, failureOf }, home] = await Promise.all([
    import("@airfield/local/home"),
    import("@airfield/client"),
    currentHome(),
  ]);
  const saved = readSignIn(home);
  const given = flags.url ?? (environment.AIRFIELD_URL || saved?.url);
  if (given === undefined)
    throw new RefusedInput("--url: Give the portal's address, as in https://airfield.example.test.");
  const url = canonicalUrl("--url", given);
  if (!/^(https:|http:\/\/(127\.0\.0\.1|localhost|\[::1\])(:|\/|$))/.test(url))
    warn(`${url} is not encrypted: the token can be read on its way.`);
  if (saved && saved.url !== url) await confirm(command, `Replace the sign-in to ${saved.url}?`);
  const token = await readToken(url);
  const me = await createAirfieldClient({ url, token })
    .me.get.query()
    .catch((error: unknown) => {
      if (failureOf(error)?.status !== 401) throw error;
      throw new RefusedInput(`${url} does not know this token. It may be mistyped, expired or revoked.`);
    });
  const { org } = globalFlags(command);
  if (org !== undefined && !me.organizations.some(({ name }) => name === org)) {
    throw new RefusedInput(`--org: This token has no access to ${org}.`);
  }
  await forgetCredentials();
  saveSignIn(home, { url, token, org });
  warnOfEnvironment(url);
  await print(command, { url, ...me }, () => describe(url, me));
}

/** Says whether it was revoked now. An organisation's key may be shared, so only a personal token is. */
async function revokeIfPersonal(signIn: { url: string; token: string }): Promise<boolean> {
  const { createAirfieldClient, failureOf } = await import("@airfield/client");
  const api = createAirfieldClient(signIn);
  try {
    const { kind, credential } = await api.me.get.query();
    if (kind !== "user" || credential === null) return false;
    // Like signing out of a browser, this leaves the keys and hooks that the person made.
    await api.tokens.revoke.mutate({ id: credential.id, takeOver: ["all"] });
    return true;
  } catch (error) {
    if (failureOf(error)?.status === 401) return false;
    throw new Error(
      `The token could not be revoked: ${failureOf(error)?.message}\nTry again, or forget it here with --keep-token.`,
    );
  }
}

async function logout({ keepToken }: { keepToken?: boolean }, command: Command): Promise<void> {
  const [{ readSignIn, homePath }, home] = await Promise.all([import("@airfield/local/home"), currentHome()]);
  const saved = readSignIn(home);
  const revoked = saved !== undefined && !keepToken && (await revokeIfPersonal(saved));
  await forgetCredentials();
  await rm(homePath(home, "signIn"), { force: true });
  warnOfEnvironment();
  await print(command, { url: saved?.url ?? null, revoked }, () =>
    saved ? `Signed out of ${saved.url}.${revoked ? " The token is revoked." : ""}` : "There was no saved sign-in.",
  );
}

export function addSignInCommands(program: Command): void {
  withYes(
    leaf(program, "login", "Sign in with a token, pasted or on stdin", [
      "airfield login --url https://airfield.example.test --org acme",
    ]),
  )
    .option("--url <url>", "the portal's address")
    .action(login);

  leaf(program, "logout", "Revoke the saved personal token, and forget it", ["airfield logout"])
    .option("--keep-token", "only forget it here")
    .action(logout);

  leaf(program, "whoami", "Show who you are signed in as", ["airfield whoami"]).action(
    async (_flags: object, command: Command) => {
      const { api, url } = await connect();
      const me = await api.me.get.query();
      await print(command, { url, ...me }, () => describe(url, me));
    },
  );
}
