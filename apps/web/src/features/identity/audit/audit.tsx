"use client";

import type { AuditEntry, AuditFilter, Page } from "@airfield/domain";
import { keepPreviousData, useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Download, ScrollText } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { describeError } from "@/api/errors.ts";
import { useTRPCClient } from "@/api/trpc.ts";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Options, SearchInput, Select } from "@/components/controls.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { saveFile } from "@/components/save-file.ts";
import { EmptyState } from "@/components/states.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";
import { AuditEntries } from "./entries.tsx";

type Query = AuditFilter & { cursor?: string };

interface AuditLogProps {
  /** Without it, the whole platform's. */
  org?: string;
  description: string;
  groups: Record<string, string>;
  list(query: Query): Promise<Page<AuditEntry>>;
  exportPart(query: Query): Promise<{ csv: string; nextCursor: string | null }>;
}

const organizationGroups = {
  cluster: "Clusters",
  backup: "Backups",
  bundle: "Bundles",
  hook: "Hooks",
  member: "Members",
  invitation: "Invitations",
  apikey: "API keys",
  organization: "Organisation",
  hostname: "Hostnames",
  user: "Password links",
};
const platformGroups = {
  ...organizationGroups,
  user: "Accounts and sign-ins",
  token: "Personal tokens",
  deletion: "Deletions",
  orphan: "Orphans",
  region: "Regions",
  datastore: "Datastores",
  pool: "Warm pool",
  rollout: "Rollouts",
  plan: "Plans",
  master_key: "Master key",
};
const periods = { 1: "Last 24 hours", 7: "Last 7 days", 30: "Last 30 days", 365: "Last year" };

function options(all: string, choices: Record<string, string>): ReactNode {
  return (
    <>
      <option value="">{all}</option>
      <Options choices={choices} />
    </>
  );
}

function AuditLog({ org, description, groups, list, exportPart }: AuditLogProps): ReactNode {
  const [actor, setActor] = useState("");
  const [target, setTarget] = useState("");
  const [action, setAction] = useState("");
  const [since, setSince] = useState("");
  const chosen = Object.entries({ actor, target, action, since }).filter(([, value]) => value !== "");
  const filter: AuditFilter = Object.fromEntries(chosen);
  const entries = useInfiniteQuery({
    ...paging,
    queryKey: ["audit", org, filter],
    queryFn: ({ pageParam }) => list({ ...filter, cursor: pageParam }),
    initialPageParam: undefined as string | undefined,
    placeholderData: keepPreviousData,
  });
  const exporting = useMutation({
    async mutationFn() {
      let part = await exportPart(filter);
      let csv = part.csv;
      while (part.nextCursor !== null) {
        part = await exportPart({ ...filter, cursor: part.nextCursor });
        csv += part.csv;
      }
      saveFile(`audit-${org ?? "platform"}.csv`, csv);
    },
    onError: (error) => toast.error(describeError(error)),
  });
  const choosePeriod = (days: string): void =>
    setSince(days && new Date(Date.now() - Number(days) * 86_400_000).toISOString());
  const flags = chosen.flatMap(([name, value]) => [`--${name}`, value]);
  const command = org === undefined ? ["admin", "audit", "list", ...flags] : ["audit", "list", ...flags, "--org", org];

  return (
    <>
      <PageHeader
        title="Audit log"
        description={description}
        actions={
          <Button busy={exporting.isPending} onClick={() => exporting.mutate()}>
            <Download /> Export CSV
          </Button>
        }
      />
      <div className="flex flex-wrap gap-2">
        <SearchInput label="Who did it" onSearch={setActor} />
        <SearchInput label="Target" onSearch={setTarget} />
        <Select
          aria-label="Kind of action"
          className="min-w-40 max-sm:flex-1"
          onChange={(event) => setAction(event.target.value)}
        >
          {options("All actions", groups)}
        </Select>
        <Select
          aria-label="Period"
          className="min-w-40 max-sm:flex-1"
          onChange={(event) => choosePeriod(event.target.value)}
        >
          {options("Any time", periods)}
        </Select>
      </div>
      <Card flush footer={<CliHint command={command} />}>
        <PagedList query={entries} empty={<EmptyState icon={ScrollText} title="No entry matches these filters" />}>
          {(items) => <AuditEntries entries={items} showOrganization={org === undefined} />}
        </PagedList>
      </Card>
    </>
  );
}

export function OrganizationAudit(): ReactNode {
  const { org } = useOrganization();
  const { audit } = useTRPCClient();
  return (
    <AuditLog
      org={org}
      description="Every change in this organisation, and every credential issued."
      groups={organizationGroups}
      list={(query) => audit.list.query({ org, ...query })}
      exportPart={(query) => audit.export.query({ org, ...query })}
    />
  );
}

export function PlatformAudit(): ReactNode {
  const { audit } = useTRPCClient().admin;
  return (
    <AuditLog
      description="Every change in every organisation, with sign-ins and the operators' own actions."
      groups={platformGroups}
      list={(query) => audit.list.query(query)}
      exportPart={(query) => audit.export.query(query)}
    />
  );
}
