import type { Metadata } from "next";

export const metadata: Metadata = { title: "Recovery" };

export { RecoveryPage as default } from "@/features/recovery/recovery-view.tsx";
