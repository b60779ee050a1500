import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Account } from "@/features/identity/account/account.tsx";

export const metadata: Metadata = { title: "Your account" };

export default function Page(): ReactNode {
  return <Account />;
}
