import type { AccountView } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/api/trpc.ts";
import { useOrganization } from "./viewer.tsx";

/** The organisation's plan and suspension, once they are loaded. `fresh` reads what is in use again. */
export function useAccount({ fresh = false } = {}): AccountView | undefined {
  const { org } = useOrganization();
  return useQuery(useTRPC().billing.get.queryOptions({ org }, { refetchOnMount: fresh })).data;
}

/** For a button's `refusal`, outside a cluster's pages. */
export function useSuspensionRefusal(): string | undefined {
  const account = useAccount();
  return account?.suspension ? `${account.name} is suspended.` : undefined;
}
