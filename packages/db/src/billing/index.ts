import type { Connection } from "../client.ts";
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

export function billingRepositories(connection: Connection): BillingRepositories {
  return {
    accounts: new AccountRepository(connection),
    deliveries: new DeliveryRepository(connection),
    dispatch: new DispatchRepository(connection),
    feed: new FeedRepository(connection),
    hooks: new HookRepository(connection),
    meters: new MeterRepository(connection),
    plans: new PlanRepository(connection),
    stripe: new StripeRepository(connection),
    usage: new UsageRepository(connection),
  };
}
