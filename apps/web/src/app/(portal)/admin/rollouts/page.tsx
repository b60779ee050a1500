import type { Metadata } from "next";

export const metadata: Metadata = { title: "Rollouts" };

export { RolloutsView as default } from "@/features/upgrades/rollouts-view.tsx";
