import type { Metadata } from "next";

export const metadata: Metadata = { title: "Queues and workers" };

export { QueuesView as default } from "@/features/overview/queues-view.tsx";
