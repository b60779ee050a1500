import type { AppRouter } from "@airfield/api";
import { createTRPCClient, httpLink, httpSubscriptionLink, retryLink, splitLink, type TRPCClient } from "@trpc/client";
import { EventSource } from "eventsource";
import { isTransient } from "./failure.ts";
import { createTransport } from "./transport.ts";

export type AirfieldClient = TRPCClient<AppRouter>;

export interface ClientOptions {
  /** The portal's address, such as `https://airfield.example.test`. */
  url: string;
  /** Only public procedures work without one. */
  token?: string;
  /** How long the server may take to begin an answer. */
  timeoutMs?: number;
}

/** Subscriptions reconnect for as long as the server is away, and resume after the last event they saw. */
export function createAirfieldClient({ url, token, timeoutMs = 60_000 }: ClientOptions): AirfieldClient {
  const endpoint = `${url.replace(/\/+$/, "")}/api/trpc`;
  const fetch = createTransport({ url, token, timeoutMs });
  return createTRPCClient<AppRouter>({
    links: [
      splitLink({
        condition: ({ type }) => type === "subscription",
        true: [
          retryLink({
            retry: ({ error }) => isTransient(error),
            retryDelayMs: (attempt) => Math.min(100 * 2 ** attempt, 2000),
          }),
          httpSubscriptionLink({ url: endpoint, EventSource, eventSourceOptions: { fetch } }),
        ],
        false: httpLink({ url: endpoint, fetch }),
      }),
    ],
  });
}
