/** What an actor showed to get in: a browser's session, or a key (an organisation's, or a personal token). */
export interface Credential {
  kind: "session" | "key";
  id: string;
  expiresAt: Date | null;
}
