import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { eventually } from "../eventually.ts";

export interface Mailbox {
  settings: Record<string, string>;
  /** Headers and body, as received. */
  mailsTo(address: string): string[];
  /** Waits for the next mail to the address, and gives the link in it. */
  nextLink(address: string): Promise<string>;
  close(): Promise<void>;
}

/** A real SMTP server on loopback. It refuses recipients whose address starts with "bounce". */
export async function startMailbox(): Promise<Mailbox> {
  const mails: { to: string[]; message: string; read?: boolean }[] = [];
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS", "AUTH"],
    disableReverseLookup: true,
    onRcptTo: ({ address }, _session, done) => done(address.startsWith("bounce") ? new Error("No such user") : null),
    async onData(stream, { envelope }, done) {
      // Quoted-printable breaks long lines.
      const message = (await text(stream)).replaceAll("=\r\n", "");
      mails.push({ to: envelope.rcptTo.map(({ address }) => address), message });
      done();
    },
  });
  const listener = server.listen(0, "127.0.0.1");
  await once(listener, "listening");
  return {
    settings: {
      AIRFIELD_SMTP_URL: `smtp://127.0.0.1:${(listener.address() as AddressInfo).port}`,
      AIRFIELD_MAIL_FROM: "airfield@example.test",
    },
    mailsTo: (address) => mails.filter(({ to }) => to.includes(address)).map(({ message }) => message),
    nextLink: (address) =>
      eventually(() => {
        const mail = mails.find(({ to, read }) => !read && to.includes(address));
        if (mail === undefined) throw new Error(`No mail to ${address} has come.`);
        mail.read = true;
        return /http\S+/.exec(mail.message)?.[0] ?? "";
      }),
    close: () => new Promise((resolve) => server.close(resolve)),
  };
}
