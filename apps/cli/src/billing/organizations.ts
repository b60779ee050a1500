import type { OperatorAccountView, SuspensionSource } from "@airfield/domain";
import { type Command, Option } from "commander";
import {
  adminGroup,
  type Columns,
  confirm,
  connect,
  fetchPages,
  group,
  leaf,
  print,
  printList,
  RefusedInput,
  table,
  withPaging,
  withResourceVersion,
  withYes,
} from "../frame/index.ts";

const columns: Columns<OperatorAccountView> = {
  Name: (account) => account.name,
  Id: (account) => account.id,
  Plan: ({ plan, pricesFrom }) =>
    plan && `${plan.name}${pricesFrom ? ` (prices from ${pricesFrom.slice(0, 10)})` : ""}`,
  Clusters: (account) => account.used.clusters,
  Replicas: (account) => account.used.replicas,
  Stripe: ({ stripe }) => stripe && `${stripe.customerId}${stripe.lastError ? ` (${stripe.lastError})` : ""}`,
  Suspended: ({ suspension, overdue }) =>
    suspension
      ? `by ${suspension.sources.join(" and ")}: ${suspension.reason}`
      : overdue && `at ${overdue.suspendAt}, unless invoice ${overdue.invoice} is paid`,
};

function sourceFlag(description: string): Option {
  return new Option("--source <source>", description).choices(["operator", "billing"]);
}

function printAccount(command: Command, account: OperatorAccountView): Promise<void> {
  return print(command, account, () => table([account], columns));
}

function valueOrNone(what: string, value: string | undefined, { none }: { none?: boolean }): string | null {
  if ((value === undefined) === (none === true)) return value ?? null;
  throw new RefusedInput(`Give either a ${what} or --none.`);
}

export function addOrganizationCommands(program: Command): void {
  const orgs = group(adminGroup(program), "org", "Assign plans to organisations, and suspend them");

  withPaging(leaf(orgs, "list", "List every organisation", ["airfield admin org list"]))
    .option("--search <text>", "part of the name")
    .option("--deleted", "list the deleted ones instead")
    .action(async ({ search, deleted }: { search?: string; deleted?: boolean }, command: Command) => {
      const { api } = await connect();
      const page = await fetchPages(command, (input) => api.admin.orgs.list.query({ search, deleted, ...input }));
      await printList(command, page, columns, "No organisation matches.");
    });

  withResourceVersion(
    leaf(orgs, "set-plan <name> [plan]", "Assign a plan", ["airfield admin org set-plan acme starter"]),
  )
    .option("--none", "lift all limits and prices")
    .action(
      async (
        org: string,
        plan: string | undefined,
        flags: { none?: boolean; resourceVersion?: string },
        command: Command,
      ) => {
        const input = { org, plan: valueOrNone("plan", plan, flags), resourceVersion: flags.resourceVersion };
        await printAccount(command, await (await connect()).api.admin.orgs.setPlan.mutate(input));
      },
    );

  withYes(
    leaf(orgs, "suspend <name>", "Stop an organisation's control planes and meters; its data stays", [
      'airfield admin org suspend acme --reason "Invoice 1042 is unpaid." --yes',
    ]),
  )
    .requiredOption("--reason <text>", "why; the organisation's members see it")
    .addOption(sourceFlag("on whose behalf (default: operator)"))
    .action(
      async (org: string, { reason, source }: { reason: string; source?: SuspensionSource }, command: Command) => {
        await confirm(command, `Stop every control plane of ${org}?`);
        await printAccount(command, await (await connect()).api.admin.orgs.suspend.mutate({ org, reason, source }));
      },
    );

  leaf(orgs, "resume <name>", "End a suspension", ["airfield admin org resume acme"])
    .addOption(sourceFlag("lift only this one's suspension (default: both)"))
    .action(async (org: string, { source }: { source?: SuspensionSource }, command: Command) =>
      printAccount(command, await (await connect()).api.admin.orgs.resume.mutate({ org, source })),
    );

  withResourceVersion(
    leaf(orgs, "link-stripe <name> [customer]", "Report an organisation's usage to a Stripe customer", [
      "airfield admin org link-stripe acme cus_1a2b3c",
    ]),
  )
    .option("--none", "stop reporting")
    .action(
      async (
        org: string,
        customer: string | undefined,
        flags: { none?: boolean; resourceVersion?: string },
        command: Command,
      ) => {
        const input = {
          org,
          customerId: valueOrNone("customer", customer, flags),
          resourceVersion: flags.resourceVersion,
        };
        await printAccount(command, await (await connect()).api.admin.orgs.linkStripe.mutate(input));
      },
    );
}
