import type { Metadata } from "next";

export const metadata: Metadata = { title: "Logs" };

export { LogsView as default } from "@/features/clusters/logs-view.tsx";
