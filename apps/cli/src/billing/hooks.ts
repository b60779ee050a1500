import type { DeliveryState, DeliveryView, HookView, HookWithSecret } from "@airfield/domain";
import { type Command, Option } from "commander";
import {
  adminGroup,
  type Columns,
  confirm,
  connect,
  details,
  fetchPages,
  group,
  leaf,
  print,
  printList,
  progress,
  relativeTime,
  warn,
  withPaging,
  withYes,
} from "../frame/index.ts";
import { type HookApi, organizationHooks, platformHooks } from "./hook-api.ts";

type Open = (command: Command) => Promise<HookApi>;

const exampleId = "h4k2m9x7c1v8b3n6q5w0";

const hookColumns: Columns<HookView> = {
  Id: (hook) => hook.id,
  URL: (hook) => hook.url,
  State: (hook) => (hook.disabledAt ? "disabled (410 Gone)" : "active"),
  Pending: (hook) => hook.pending,
  "Failures in a row": (hook) => hook.failures,
  "Created by": (hook) => hook.createdBy,
  Description: (hook) => hook.description,
};

const deliveryColumns: Columns<DeliveryView> = {
  Event: (delivery) => delivery.eventId,
  Type: (delivery) => delivery.type,
  Sequence: (delivery) => delivery.sequence,
  State: (delivery) => delivery.state,
  Attempts: (delivery) => delivery.attempts.length,
  Next: (delivery) => relativeTime(delivery.nextAttemptAt),
  "Last answer": ({ attempts: [last] }) => last?.error ?? last?.status,
};

async function printSecret(command: Command, hook: HookWithSecret): Promise<void> {
  warn(...hook.warnings);
  await print(command, hook, () => {
    progress("Keep the secret now: it is not shown again.");
    return details({
      Id: hook.id,
      URL: hook.url,
      Secret: hook.secret,
      "Old secret signs until": hook.previousSecretEndsAt ?? undefined,
    });
  });
}

function addManagement(hooks: Command, path: string, open: Open): void {
  leaf(hooks, "create", "Create a hook, and print its secret once", [
    `${path} create --url https://billing.example.test/hooks`,
  ])
    .requiredOption("--url <url>", "where events are sent")
    .option("--description <text>", "what it is for")
    .action(async ({ url, description }: { url: string; description?: string }, command: Command) =>
      printSecret(command, await (await open(command)).create({ url, description })),
    );

  leaf(hooks, "list", "List hooks", [`${path} list`]).action(async (_flags: object, command: Command) =>
    printList(
      command,
      await (await open(command)).list({}),
      hookColumns,
      `There are no hooks. Add one with \`${path} create\`.`,
    ),
  );

  withYes(
    leaf(hooks, "delete <id>", "Delete a hook and its delivery log", [`${path} delete ${exampleId} --yes`]),
  ).action(async (id: string, _flags: object, command: Command) => {
    await confirm(command, `Delete hook ${id}? Events that are still pending are not sent.`);
    await print(command, await (await open(command)).delete({ id }), () => `Deleted hook ${id}.`);
  });

  leaf(hooks, "rotate-secret <id>", "Replace a hook's secret", [`${path} rotate-secret ${exampleId} --overlap 1h`])
    .option("--overlap <duration>", "how long the old secret also signs, from 0s to 7d", "24h")
    .action(async (id: string, { overlap }: { overlap: string }, command: Command) =>
      printSecret(command, await (await open(command)).rotateSecret({ id, overlap })),
    );
}

function addDelivery(hooks: Command, path: string, open: Open): void {
  withPaging(
    leaf(hooks, "deliveries <id>", "Show the delivery log, newest first", [
      `${path} deliveries ${exampleId} --limit 20`,
    ]),
  )
    .addOption(
      new Option("--state <state>", "only deliveries in this state").choices(["pending", "delivered", "failed"]),
    )
    .action(async (id: string, { state }: { state?: DeliveryState }, command: Command) => {
      const api = await open(command);
      const log = await fetchPages(command, (page) => api.deliveries({ id, state, ...page }));
      await printList(command, log, deliveryColumns, "There are no such deliveries.");
    });

  leaf(hooks, "test <id>", "Send a test event", [`${path} test ${exampleId}`]).action(
    async (id: string, _flags: object, command: Command) => {
      const queued = await (await open(command)).test({ id });
      await print(command, queued, () => `Queued test event ${queued.eventId}. See \`${path} deliveries ${id}\`.`);
    },
  );

  leaf(hooks, "replay <id> [event-id]", "Send an event again, or all that are not delivered; resumes a disabled hook", [
    `${path} replay ${exampleId}`,
  ]).action(async (id: string, eventId: string | undefined, _flags: object, command: Command) => {
    const result = await (await open(command)).replay({ id, eventId });
    await print(command, result, () => `Queued ${result.queued} ${result.queued === 1 ? "event" : "events"}.`);
  });
}

async function listPlatformEvents(_flags: object, command: Command): Promise<void> {
  const { api } = await connect();
  await printList(
    command,
    await fetchPages(command, (page) => api.admin.events.list.query(page)),
    {
      Position: (event) => event.position,
      Time: (event) => event.timestamp,
      Organisation: (event) => event.data.organizationId,
      Type: (event) => event.type,
      Message: (event) => event.data.message,
    },
    "There are no events.",
  );
}

export function addHookCommands(program: Command): void {
  const admin = adminGroup(program);
  for (const [hooks, path, open] of [
    [group(program, "hook", "Send an organisation's events to a billing system"), "airfield hook", organizationHooks],
    [
      group(admin, "hook", "Send every organisation's events to a billing system"),
      "airfield admin hook",
      platformHooks,
    ],
  ] as const) {
    addManagement(hooks, path, open);
    addDelivery(hooks, path, open);
  }
  const events = group(admin, "event", "Read every organisation's events");
  withPaging(
    leaf(events, "list", "List events, oldest first; a cursor is a position", [
      "airfield admin event list --cursor 1200",
    ]),
  ).action(listPlatformEvents);
}
