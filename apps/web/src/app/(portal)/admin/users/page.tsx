import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Accounts } from "@/features/identity/accounts.tsx";

export const metadata: Metadata = { title: "Accounts" };

export default function Page(): ReactNode {
  return <Accounts />;
}
