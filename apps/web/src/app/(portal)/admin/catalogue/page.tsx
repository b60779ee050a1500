import type { Metadata } from "next";

export const metadata: Metadata = { title: "Catalogue" };

export { CatalogueView as default } from "@/features/catalogue/catalogue-view.tsx";
