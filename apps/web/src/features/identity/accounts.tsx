"use client";

import type { UserView } from "@airfield/domain";
import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "@/api/trpc.ts";
import { Badge } from "@/components/badge.tsx";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { FormDialog } from "@/components/dialog.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { PagedList, paging } from "@/components/paged-list.tsx";
import { type Column, Table } from "@/components/table.tsx";
import { formatTime, RelativeTime } from "@/components/time.tsx";
import { SecretDialog } from "./secret-dialog.tsx";
import { TwoLines } from "./two-lines.tsx";

function PasswordLinkDialog({ email, onClose }: { email: string; onClose: () => void }): ReactNode {
  const link = useMutation(useTRPC().admin.users.passwordLink.mutationOptions());
  if (link.data) {
    const description = `It works once, until ${formatTime(link.data.expiresAt)}, and is not shown again.`;
    return (
      <SecretDialog
        title={`Give this link to ${email}`}
        description={description}
        secret={link.data.url}
        label="the link"
        onClose={onClose}
      />
    );
  }
  return (
    <FormDialog
      title={`Make a password link for ${email}?`}
      description="Whoever opens it chooses the account's password, so be sure who is asking."
      submitLabel="Make the link"
      onClose={onClose}
      onSubmit={() => link.mutate({ email })}
      busy={link.isPending}
      error={link.error}
      command={["admin", "user", "password-link", email]}
    />
  );
}

export function Accounts(): ReactNode {
  const users = useInfiniteQuery(useTRPC().admin.users.list.infiniteQueryOptions({}, paging));
  const [linkFor, setLinkFor] = useState<string>();
  const columns: Column<UserView>[] = [
    { header: "Person", cell: ({ name, email }) => <TwoLines first={name} second={email} /> },
    { header: "Rights", cell: ({ operator }) => operator && <Badge tone="info">Operator</Badge> },
    {
      header: "Created",
      className: "text-muted",
      cell: ({ createdAt }) => <RelativeTime time={createdAt} />,
    },
    {
      header: "Actions",
      className: "w-px pl-0 text-right",
      cell: ({ email }) => (
        <Button size="sm" aria-label={`Password link for ${email}`} onClick={() => setLinkFor(email)}>
          Password link
        </Button>
      ),
    },
  ];
  return (
    <>
      <PageHeader title="Accounts" description="Everyone who can sign in to this platform." />
      <Card flush footer={<CliHint command={["admin", "user", "list"]} />}>
        <PagedList query={users} empty={null}>
          {(items) => <Table label="Accounts" rows={items} rowKey={({ id }) => id} columns={columns} />}
        </PagedList>
      </Card>
      {linkFor && <PasswordLinkDialog email={linkFor} onClose={() => setLinkFor(undefined)} />}
    </>
  );
}
