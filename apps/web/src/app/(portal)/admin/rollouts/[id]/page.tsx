import type { Metadata } from "next";

export const metadata: Metadata = { title: "Rollout" };

export { RolloutPage as default } from "@/features/upgrades/rollout-view.tsx";
