import type { Metadata } from "next";

export const metadata: Metadata = { title: "Endpoint" };

export { EndpointView as default } from "@/features/settings/endpoint-view.tsx";
