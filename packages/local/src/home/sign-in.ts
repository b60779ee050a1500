import { z } from "zod";
import { readJsonIfPresent, writePrivateJson } from "../machine/files.ts";
import { homePath } from "./layout.ts";

const signIn = z.looseObject({ url: z.string(), token: z.string(), org: z.string().optional() });

/** How the CLI reaches a home's API. */
export type SignIn = z.infer<typeof signIn>;

export function readSignIn(dir: string): SignIn | undefined {
  return readJsonIfPresent(homePath(dir, "signIn"), signIn);
}

export function saveSignIn(dir: string, value: SignIn): void {
  writePrivateJson(homePath(dir, "signIn"), value);
}
