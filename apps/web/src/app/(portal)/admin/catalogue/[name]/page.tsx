import type { Metadata } from "next";

export const metadata: Metadata = { title: "Catalogue entry" };

export { EntryPage as default } from "@/features/catalogue/entry-page.tsx";
