"use client";

import { describeRevoked, type Page, type RevocationView } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { inPortalWords } from "@/api/portal-words.ts";
import { useTRPC } from "@/api/trpc.ts";
import { CliHint } from "@/components/cli-hint.tsx";
import { Notice } from "@/components/notice.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { useOrganization } from "@/features/shell/viewer.tsx";

const pending = { state: "pending", limit: 5 } as const;

// A revocation can come into force without any change that a live stream carries.
const whilePending = {
  refetchInterval: ({ state }: { state: { data?: Page<RevocationView> | undefined } }) =>
    state.data?.items.length ? 2000 : false,
};

function Banner({ page, flags }: { page: Page<RevocationView> | undefined; flags: string[] }): ReactNode {
  if (!page?.items.length) return null;
  return (
    <Notice tone="warning" title="Revocation pending: this access may still work">
      <ul className="space-y-1">
        {page.items.map((each) => (
          <li key={each.id}>
            <span className="font-medium text-ink">{each.cluster}</span>: {describeRevoked(each)}, revoked{" "}
            <RelativeTime time={each.requestedAt} />. {inPortalWords(each.message)}
          </li>
        ))}
        {page.nextCursor !== null && <li>Earlier ones are pending too.</li>}
      </ul>
      <CliHint command={["revocation", "list", ...flags, "--wait"]} />
    </Notice>
  );
}

export function PendingRevocations(): ReactNode {
  const { org } = useOrganization();
  const { data } = useQuery(useTRPC().revocations.list.queryOptions({ org, ...pending }, whilePending));
  return <Banner page={data} flags={["--org", org]} />;
}

export function OwnPendingRevocations(): ReactNode {
  const { data } = useQuery(useTRPC().revocations.mine.queryOptions(pending, whilePending));
  return <Banner page={data} flags={["--personal"]} />;
}
