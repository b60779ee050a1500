import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ForgotPassword } from "@/features/identity/entry/passwords.tsx";
import { readVisitor } from "@/features/identity/entry/visitor.ts";

export const metadata: Metadata = { title: "Reset your password" };

export default async function Page(): Promise<ReactNode> {
  return <ForgotPassword mail={(await readVisitor()).options.mail} />;
}
