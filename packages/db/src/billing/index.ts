import type { Client } from "../client.ts";
import { AccountRepository } from "./accounts.ts";
import { DeliveryRepository } from "./deliveries.ts";
import { DispatchRepository } from "./dispatch.ts";
import { FeedRepository } from "./feed.ts";
import { HookRepository } from "./hooks.ts";
import { MeterRepository } from "./meters.ts";
import { PlanRepository } from "./plans.ts";
import { StripeRepository } from "./stripe.ts";
import { UsageRepository } from "./usage.ts";

export type * from "./accounts.ts";
export type * from "./dispatch.ts";
export type * from "./hooks.ts";
export type * from "./meters.ts";
export * from "./settle.ts";
export type * from "./stripe.ts";

export interface BillingRepositories {
  accounts: AccountRepository;
  deliveries: DeliveryRepository;
  dispatch: DispatchRepository;
  feed: FeedRepository;
  hooks: HookRepository;
  meters: MeterRepository;
  plans: PlanRepository;
  stripe: StripeRepository;
  usage: UsageRepository;
}

export function billingRepositories(client: Client): BillingRepositories {
  return {
    accounts: new AccountRepository(client),
    deliveries: new DeliveryRepository(client),
    dispatch: new DispatchRepository(client),
    feed: new FeedRepository(client),
    hooks: new HookRepository(client),
    meters: new MeterRepository(client),
    plans: new PlanRepository(client),
    stripe: new StripeRepository(client),
    usage: new UsageRepository(client),
  };
}
