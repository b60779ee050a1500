import type { Metadata } from "next";

export const metadata: Metadata = { title: "Certificates" };

export { FleetCertificatesView as default } from "@/features/certificates/fleet-certificates-view.tsx";
