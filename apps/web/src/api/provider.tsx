"use client";

import type { AppRouter } from "@airfield/api";
import { isRecord } from "@airfield/domain";
import { MutationCache, notifyManager, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import {
  createTRPCClient,
  httpBatchStreamLink,
  httpSubscriptionLink,
  splitLink,
  type TRPCClient,
  type TRPCLink,
} from "@trpc/client";
import { type ReactNode, useState } from "react";
import { errorCode } from "./errors.ts";
import { createRefresher } from "./refresher.ts";
import { TRPCProvider } from "./trpc.ts";

const url = "/api/trpc";

// By default a request is shown as pending only after a timer, and on a slow page the next click or key comes first.
notifyManager.setScheduler((notify) => queueMicrotask(notify));

function isPassing(error: unknown): boolean {
  const code = errorCode(error);
  return code === undefined || code === "INTERNAL_SERVER_ERROR";
}

function createQueryClient(): QueryClient {
  const queryClient = new QueryClient({
    mutationCache: new MutationCache({ onSuccess: (): void => refresh() }),
    defaultOptions: {
      // The browser's idea of "offline" says nothing about a portal on loopback or a private network.
      queries: { networkMode: "always", retry: (failures, error) => failures < 2 && isPassing(error) },
      mutations: { networkMode: "always" },
    },
  });
  const refresh = createRefresher(queryClient);
  return queryClient;
}

/** tRPC adds `direction` to the input of every paged query. The API pages only forwards, and refuses unknown fields. */
const withoutDirection: TRPCLink<AppRouter> =
  () =>
  ({ op, next }) => {
    if (!isRecord(op.input) || op.input.direction !== "forward") return next(op);
    return next({ ...op, input: { ...op.input, direction: undefined } });
  };

function createClient(): TRPCClient<AppRouter> {
  return createTRPCClient<AppRouter>({
    links: [
      withoutDirection,
      splitLink({
        condition: ({ type }) => type === "subscription",
        true: httpSubscriptionLink({ url }),
        false: httpBatchStreamLink({ url, maxItems: 20 }),
      }),
    ],
  });
}

export function ApiProvider({ children }: { children: ReactNode }): ReactNode {
  const [queryClient] = useState(createQueryClient);
  const [client] = useState(createClient);
  return (
    <QueryClientProvider client={queryClient}>
      <TRPCProvider trpcClient={client} queryClient={queryClient}>
        {children}
      </TRPCProvider>
    </QueryClientProvider>
  );
}
