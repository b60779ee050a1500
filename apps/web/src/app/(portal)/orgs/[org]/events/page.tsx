import type { Metadata } from "next";

export const metadata: Metadata = { title: "Events" };

export { OrganizationEventsView as default } from "@/features/events/events-views.tsx";
