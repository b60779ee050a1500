import type { Metadata } from "next";

export const metadata: Metadata = { title: "Upgrade" };

export { UpgradeView as default } from "@/features/upgrades/upgrade-view.tsx";
