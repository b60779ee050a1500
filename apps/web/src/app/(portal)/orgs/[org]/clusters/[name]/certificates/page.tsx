import type { Metadata } from "next";

export const metadata: Metadata = { title: "Certificates" };

export { CertificatesView as default } from "@/features/certificates/certificates-view.tsx";
