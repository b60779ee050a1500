import type { Metadata } from "next";

export const metadata: Metadata = { title: "Backups" };

export { ClusterBackupsView as default } from "@/features/backups/cluster-backups-view.tsx";
