import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useState, useSyncExternalStore } from "react";
import { errorCode } from "./errors.ts";
import { createRefresher } from "./refresher.ts";
import { useTRPC, useTRPCClient } from "./trpc.ts";

export type LiveState = "connecting" | "live" | "reconnecting";

const firstRetryMs = 500;
const slowestRetryMs = 5000;

function onVisibilityChange(notify: () => void): () => void {
  document.addEventListener("visibilitychange", notify);
  return () => document.removeEventListener("visibilitychange", notify);
}

/**
 * Keeps the tab's queries current through one stream: the organisation's, or without one the whole platform's.
 * A hidden tab gives its stream up, since a browser allows only six connections to a server.
 */
export function useLiveUpdates(org: string | undefined): LiveState {
  const trpc = useTRPC();
  const client = useTRPCClient();
  const queryClient = useQueryClient();
  const [state, setState] = useState<LiveState>("connecting");
  const visible = useSyncExternalStore(
    onVisibilityChange,
    () => !document.hidden,
    () => false,
  );

  useEffect(() => {
    if (!visible) return;
    const refresh = createRefresher(queryClient);
    let stream: { unsubscribe(): void } | undefined;
    let retry: ReturnType<typeof setTimeout> | undefined;
    let retryMs = firstRetryMs;
    let released = false;

    function heard(): void {
      retryMs = firstRetryMs;
      setState("live");
    }

    // A browser's own retries end for good at the first error page from a proxy, so every break starts a new stream.
    // Nothing is missed: a stream opens with a resync.
    function broke(error?: unknown): void {
      if (released || retry !== undefined) return;
      retry = setTimeout(connect, retryMs);
      retryMs = Math.min(retryMs * 2, slowestRetryMs);
      stream?.unsubscribe();
      setState("reconnecting");
      // Access may have ended; reading again lets the pages say so.
      if (errorCode(error) !== undefined) refresh();
    }

    const lifecycle = {
      onError: broke,
      onComplete: (): void => broke(),
      onConnectionStateChange: ({ error }: { error: unknown }): void => {
        if (error) broke(error);
      },
    };

    function connect(): void {
      retry = undefined;
      if (org === undefined) {
        stream = client.live.platform.subscribe(undefined, {
          ...lifecycle,
          onData: () => {
            heard();
            refresh();
          },
        });
        return;
      }
      stream = client.live.organization.subscribe(
        { org },
        {
          ...lifecycle,
          onData: ({ data }) => {
            heard();
            if (data.type !== "cluster") return refresh();
            queryClient.setQueryData(trpc.clusters.get.queryKey({ org, name: data.cluster.name }), data.cluster);
            refresh(trpc.clusters.pathFilter());
          },
        },
      );
    }

    connect();
    return () => {
      released = true;
      clearTimeout(retry);
      stream?.unsubscribe();
    };
  }, [org, visible, trpc, client, queryClient]);

  return state;
}
