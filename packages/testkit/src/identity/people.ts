import { hashPassword, newToken } from "@airfield/auth";
import { newId, type Role } from "@airfield/domain";
import type { ApiClient, TestApi } from "../platform/index.ts";

export interface TestPerson {
  id: string;
  email: string;
  password: string;
  /** A personal token, which `api` sends. */
  token: string;
  api: ApiClient;
}

const password = "four unrelated test words";
let passwordHash: Promise<string> | undefined;

/** A person with a password and a personal token. Without `role` they are a member of nothing. */
export async function addPerson(
  platform: TestApi,
  {
    org = "default",
    role,
    email = `${role ?? "person"}-${newId("")}@example.test`,
  }: { org?: string; role?: Role; email?: string } = {},
): Promise<TestPerson> {
  const { store } = platform.core;
  const user = await store.users.create({ email, name: role ?? "Person", emailVerified: false, operator: false });
  const organization = await store.organizations.findBySlug(org);
  if (user === undefined || organization === undefined) throw new Error(`${email} exists, or ${org} does not.`);
  passwordHash ??= hashPassword(password);
  await store.users.setPasswordHash(user.id, await passwordHash);
  if (role !== undefined) await store.members.add(organization.id, user.id, role);
  const { token, tokenHash } = await newToken("afp");
  const creator = { createdById: user.id, createdByName: email };
  await store.apiKeys.create({ ...creator, userId: user.id, name: "test", tokenHash, start: "afp_", expiresAt: null });
  return { id: user.id, email, password, token, api: platform.clientFor(token) };
}

/** Posts to /api/auth as the portal's own pages do. */
export function postAuth(
  url: string,
  path: string,
  body: object,
  headers: Record<string, string> = {},
): Promise<Response> {
  return fetch(`${url}/api/auth${path}`, {
    method: "POST",
    headers: { origin: url, "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
}

export function cookiesOf(response: Response): string {
  return response.headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");
}

/** Gives the Cookie header of a new session. */
export async function signIn(url: string, email: string, password: string): Promise<string> {
  const response = await postAuth(url, "/sign-in/email", { email, password });
  if (!response.ok) throw new Error(`Signing in ended with ${response.status}: ${await response.text()}`);
  return cookiesOf(response);
}

export function tokenOfLink(link: string): string {
  return new URL(link).hash.slice(1);
}
