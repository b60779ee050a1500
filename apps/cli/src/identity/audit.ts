import type { AuditEntry, AuditFilter, Page } from "@airfield/domain";
import type { Command } from "commander";
import {
  adminGroup,
  connect,
  connectToOrg,
  fetchPages,
  globalFlags,
  group,
  leaf,
  print,
  printList,
  printRaw,
  withPaging,
} from "../frame/index.ts";

type Query = AuditFilter & { cursor?: string };

interface AuditLog {
  list(query: Query & { limit: number }): Promise<Page<AuditEntry>>;
  export(query: Query): Promise<{ csv: string; nextCursor: string | null }>;
}

async function organizationLog(command: Command): Promise<AuditLog> {
  const { api, org } = await connectToOrg(command);
  return {
    list: (query) => api.audit.list.query({ org, ...query }),
    export: (query) => api.audit.export.query({ org, ...query }),
  };
}

async function platformLog(): Promise<AuditLog> {
  const { audit } = (await connect()).api.admin;
  return { list: (query) => audit.list.query(query), export: (query) => audit.export.query(query) };
}

function withFilter(command: Command): Command {
  return command
    .option("--action <action>", "an action such as member.remove, or a group such as member")
    .option("--actor <text>", "an id, or part of an email address or key name")
    .option("--target <text>", "an id, or part of a name")
    .option("--since <time>", "from this UTC day or ISO time on, or from a duration such as 24h ago")
    .option("--until <time>", "before this time, written the same way");
}

async function filterOf({ action, actor, target, since, until }: AuditFilter): Promise<AuditFilter> {
  const { addSeconds, parseDuration } = await import("@airfield/domain");
  const moment = (text: string | undefined): string | undefined => {
    const seconds = parseDuration(text ?? "");
    return seconds === undefined ? text : addSeconds(new Date(), -seconds).toISOString();
  };
  return { action, actor, target, since: moment(since), until: moment(until) };
}

function addLogCommands(parent: Command, path: string, open: (command: Command) => Promise<AuditLog>): void {
  withPaging(
    withFilter(
      leaf(parent, "list", "List audit entries, newest first", [`airfield ${path} list --since 24h --limit 50`]),
    ),
  ).action(async (flags: AuditFilter, command: Command) => {
    const [log, filter] = await Promise.all([open(command), filterOf(flags)]);
    await printList(
      command,
      await fetchPages(command, (page) => log.list({ ...filter, ...page })),
      {
        Time: ({ time }) => time,
        ...(open === platformLog ? { Organisation: ({ organization }: AuditEntry) => organization } : {}),
        Actor: ({ actor }) => actor.name,
        Action: ({ action }) => action,
        Target: ({ target }) => target.name,
        From: ({ ip }) => ip,
      },
      "No audit entry matches.",
    );
  });

  withFilter(
    leaf(parent, "export", "Write audit entries to stdout as CSV", [`airfield ${path} export --since 2027-01-01`]),
  ).action(async (flags: AuditFilter, command: Command) => {
    const [log, filter] = await Promise.all([open(command), filterOf(flags)]);
    const parts: string[] = [];
    const forProgram = globalFlags(command).output !== undefined;
    let cursor: string | undefined;
    do {
      const { csv, nextCursor } = await log.export({ ...filter, cursor });
      if (forProgram) parts.push(csv);
      else printRaw(csv);
      cursor = nextCursor ?? undefined;
    } while (cursor !== undefined);
    await print(command, { csv: parts.join("") }, () => "");
  });
}

export function addAuditCommands(program: Command): void {
  addLogCommands(group(program, "audit", "Read an organisation's audit log"), "audit", organizationLog);
  addLogCommands(
    group(adminGroup(program), "audit", "Read the whole platform's audit log"),
    "admin audit",
    platformLog,
  );
}
