"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { describeError, errorCode } from "@/api/errors.ts";
import { Button } from "@/components/button.tsx";
import { LoadingState } from "@/components/states.tsx";
import { useLinkToken } from "./link-token.ts";
import { Panel } from "./panel.tsx";

interface OneTimeLinkProps<Preview> {
  preview: (token: string) => Promise<Preview>;
  /** What to offer when the link is of no use. */
  waysOut: ReactNode;
  children: (preview: Preview, token: string) => ReactNode;
}

export function OneTimeLink<Preview>({ preview, waysOut, children }: OneTimeLinkProps<Preview>): ReactNode {
  const token = useLinkToken();
  const { data, error, refetch } = useQuery({
    queryKey: ["link", token],
    queryFn: () => preview(token ?? ""),
    enabled: Boolean(token),
    // Once used, the link is gone; reading it again would replace the page with an error.
    staleTime: Number.POSITIVE_INFINITY,
    meta: { live: false },
  });
  if (token && data !== undefined) return children(data, token);
  if (token === "" || errorCode(error) === "BAD_REQUEST") {
    return (
      <Panel
        title="This link is incomplete"
        description="Open it again, exactly as you received it."
        footer={waysOut}
      />
    );
  }
  if (error === null) return <LoadingState />;
  if (errorCode(error) === "NOT_FOUND") {
    return <Panel title="This link no longer works" description={describeError(error)} footer={waysOut} />;
  }
  return (
    <Panel title="The link could not be checked" description={describeError(error)}>
      <Button onClick={() => refetch()}>Try again</Button>
    </Panel>
  );
}
