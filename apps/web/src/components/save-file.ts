export function saveFile(name: string, text: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  // Some browsers read the blob only once the download has started.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
