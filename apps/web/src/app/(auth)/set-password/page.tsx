import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SetPassword } from "@/features/identity/entry/passwords.tsx";

export const metadata: Metadata = { title: "Choose a password" };

export default function Page(): ReactNode {
  return <SetPassword />;
}
