import type { Metadata } from "next";

export const metadata: Metadata = { title: "Events" };

export { ClusterEventsView as default } from "@/features/events/events-views.tsx";
