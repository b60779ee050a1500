import type { Metadata } from "next";

export const metadata: Metadata = { title: "Backups" };

export { BackupsView as default } from "@/features/backups/backups-view.tsx";
