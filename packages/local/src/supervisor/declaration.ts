import { isAbsolute, normalize } from "node:path";
import { z } from "zod";

/** Names become file names. */
export const supervisedName = z
  .string()
  .regex(/^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$/, "Use 1 to 100 letters, digits, '_', '.' or '-', starting with no sign.");

const argument = z.string().refine((text) => !text.includes("\0"), "Remove the NUL character.");
export const absolutePath = argument.refine(
  (path) => isAbsolute(path) && normalize(path) === path && !path.endsWith("/"),
  "Give an absolute path without '..' or a trailing slash.",
);
const environment = z.record(z.string().regex(/^[A-Za-z_][A-Za-z0-9_]*$/), argument);
const milliseconds = z.number().int().min(0).max(3_600_000);
const user = z.strictObject({ uid: z.number().int().min(0), gid: z.number().int().min(0) });
const endpoint = { host: z.string().min(1), port: z.number().int().min(1).max(65535) };

const probe = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("tcp"), ...endpoint }),
  z.strictObject({
    /** Certificates are not verified: a probe sends no secret. */
    kind: z.enum(["http", "https"]),
    ...endpoint,
    path: z.string().regex(/^\/[!-~]*$/, "Give a URL path that starts with '/'."),
    serverName: z.string().optional(),
    /** Sent as a bearer token. It must open nothing but the path. */
    token: z
      .string()
      .regex(/^[!-~]+$/)
      .optional(),
    /** Any answer passes, not only 2xx. */
    anyStatus: z.boolean().optional(),
    /** 401 and 403 pass too. */
    refusalPasses: z.boolean().optional(),
  }),
  z.strictObject({
    /** Passes on exit code 0. */
    kind: z.literal("exec"),
    command: absolutePath,
    args: z.array(argument).default([]),
    env: environment.default({}),
  }),
]);
export type Probe = z.infer<typeof probe>;

export const processDeclaration = z.strictObject({
  name: supervisedName,
  command: absolutePath,
  args: z.array(argument).default([]),
  /** The whole environment: nothing is inherited. */
  env: environment.default({}),
  cwd: absolutePath.default("/"),
  user: user.optional(),
  stopSignal: z.enum(["SIGTERM", "SIGINT", "SIGQUIT", "SIGKILL"]).default("SIGTERM"),
  stopGraceMs: milliseconds.default(10_000),
  /** Every start, also after a crash, is held until one of these processes is ready, and then until the probe passes. */
  startAfter: z.array(supervisedName).default([]),
  startWhen: probe.optional(),
  /** Without one, a process is ready once it runs. */
  readiness: probe.optional(),
  /** Takes the place of `readiness` once that has passed. */
  laterReadiness: probe.optional(),
  /** Applies once the process has been ready. This many failures in a row kill and restart it. */
  liveness: z
    .strictObject({ probe, periodMs: milliseconds.min(10).default(5000), failures: z.number().int().min(1).default(6) })
    .optional(),
  /** Files of the group that stay, even when no longer declared, until this process is gone. */
  keepsFiles: z.array(absolutePath).default([]),
  maxLogBytes: z
    .number()
    .int()
    .min(1024)
    .default(4 * 1024 * 1024),
});
export type ProcessDeclaration = z.infer<typeof processDeclaration>;
export type ProcessInput = z.input<typeof processDeclaration>;

export const groupFolder = z.strictObject({ path: absolutePath, owner: user.optional() });
export type GroupFolder = z.infer<typeof groupFolder>;

const groupFile = groupFolder.extend({ content: z.string() });
export type GroupFile = z.infer<typeof groupFile>;

function distinct(values: string[]): boolean {
  return new Set(values).size === values.length;
}

export const groupDeclaration = z.strictObject({
  name: supervisedName,
  epoch: z.number().int().min(0).default(0),
  /** Kept at 0700, and deleted with all they hold when the group is removed. */
  folders: z.array(groupFolder).default([]),
  /** Kept at 0600, and deleted once they are no longer declared. */
  files: z
    .array(groupFile)
    .refine((files) => distinct(files.map(({ path }) => path)), "Two files have the same path.")
    .default([]),
  /** A process whose command, arguments, environment, folder or user changed is stopped, then started. */
  processes: z
    .array(processDeclaration)
    .refine((processes) => distinct(processes.map(({ name }) => name)), "Two processes have the same name.")
    .default([]),
  /** Things that only one group may hold, in words: `port 7001`. */
  claims: z.array(z.string()).default([]),
  /** Each is tried until it passes once, to learn that something outside has taken up the files. */
  confirmation: z.union([probe, z.array(probe)]).optional(),
  /** A shutdown stops lower numbers first, and equal numbers together. */
  stopOrder: z.number().int().default(100),
  /** Shortens every process's grace during a shutdown. */
  shutdownGraceMs: milliseconds.optional(),
  /** After a shutdown or reboot the group comes back once these groups are ready. Without it, it waits for `start`. */
  resumeAfter: z.array(supervisedName).optional(),
  /** The caller's own state, stored in the same write as the rest. */
  memo: z.json().default(null),
});
export type GroupDeclaration = z.infer<typeof groupDeclaration>;
export type Confirming = NonNullable<GroupDeclaration["confirmation"]>;
export type GroupInput = z.input<typeof groupDeclaration>;
