import type { AirfieldClient } from "@airfield/client";
import type { Command } from "commander";
import { environment } from "../environment.ts";
import { globalFlags } from "./commands.ts";
import { RefusedInput } from "./errors.ts";

export interface Target {
  url: string;
  token: string;
  /** The organisation that was saved with this very token. */
  savedOrg?: string;
}

export interface Connection extends Target {
  api: AirfieldClient;
}

export interface OrgConnection extends Connection {
  org: string;
}

/** One spelling of a portal's address, so that addresses can be compared. `source` names where it was given. */
export function canonicalUrl(source: string, text: string): string {
  const url = URL.parse(text.trim());
  if (url === null || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw new RefusedInput(`${source}: Write the portal's address alone, as in https://airfield.example.test.`);
  }
  return url.href.replace(/\/+$/, "");
}

export async function currentHome(): Promise<string> {
  const { homeDir } = await import("@airfield/local/home");
  return homeDir(environment);
}

/** Where to call and with which token. A token only ever goes to the address that it was given or saved for. */
export async function findTarget(wantedUrl?: string): Promise<Target> {
  const wanted = wantedUrl === undefined ? undefined : canonicalUrl("--url", wantedUrl);
  const named = environment.AIRFIELD_URL ? canonicalUrl("AIRFIELD_URL", environment.AIRFIELD_URL) : undefined;
  const token = environment.AIRFIELD_TOKEN?.trim();
  if (token && !/^[!-~]+$/.test(token)) {
    throw new RefusedInput("AIRFIELD_TOKEN: It holds a space or a character that no token has. Copy it again.");
  }
  if (token && named && (wanted ?? named) === named) return { url: named, token };

  const { readSignIn } = await import("@airfield/local/home");
  const home = await currentHome();
  const saved = readSignIn(home);
  const savedUrl = saved && canonicalUrl("The saved sign-in", saved.url);
  const url = wanted ?? named ?? savedUrl;
  if (url === undefined) {
    throw new Error(
      `Not signed in: there is no sign-in in ${home}.\n` +
        "Start Airfield here with `airfield up --detach`, run `airfield login`, or set AIRFIELD_URL and AIRFIELD_TOKEN.",
    );
  }
  if (token && url === (named ?? savedUrl ?? url)) return { url, token };
  if (saved && url === savedUrl) return { url, token: saved.token, savedOrg: saved.org };
  throw new Error(
    `Not signed in to ${url}. Run \`airfield login --url ${url}\`, or set AIRFIELD_URL and AIRFIELD_TOKEN.`,
  );
}

export async function connect(timeoutMs?: number): Promise<Connection> {
  const [target, { createAirfieldClient }] = await Promise.all([findTarget(), import("@airfield/client")]);
  return { ...target, api: createAirfieldClient({ ...target, timeoutMs }) };
}

export async function chooseOrg(command: Command, { api, savedOrg }: Connection): Promise<string> {
  const named = globalFlags(command).org ?? (environment.AIRFIELD_ORG || savedOrg);
  if (named !== undefined) return named;
  const [only, ...others] = (await api.me.get.query()).organizations;
  return only && others.length === 0 ? only.name : "default";
}

export async function connectToOrg(command: Command, timeoutMs?: number): Promise<OrgConnection> {
  const connection = await connect(timeoutMs);
  return { ...connection, org: await chooseOrg(command, connection) };
}
