import { errorMessage, type Logger } from "@airfield/domain";
import type { SharedSettings } from "@airfield/settings";
import { createTransport } from "nodemailer";

export interface Mail {
  to: string;
  subject: string;
  text: string;
}

export interface Mailer {
  /** Says whether the mail server took it. A failure is logged, never thrown. */
  send(mail: Mail): Promise<boolean>;
}

const deadlineMs = 10_000;

/** Undefined where the operator has set no mail server. */
export function createMailer(settings: SharedSettings, log: Logger): Mailer | undefined {
  if (settings.AIRFIELD_SMTP_URL === undefined) return undefined;
  const url = new URL(settings.AIRFIELD_SMTP_URL);
  const transport = createTransport({
    url: url.href,
    // Mails carry links that sign people in, so they leave this machine only over TLS.
    requireTLS: !["127.0.0.1", "localhost", "[::1]"].includes(url.hostname),
    connectionTimeout: deadlineMs,
    greetingTimeout: deadlineMs,
    socketTimeout: deadlineMs,
  });
  const from = { name: "Airfield", address: settings.AIRFIELD_MAIL_FROM ?? "" };
  return {
    send: (mail) =>
      transport.sendMail({ ...mail, from }).then(
        () => true,
        (error: unknown) => {
          log.error({ cause: errorMessage(error) }, "could not send a mail");
          return false;
        },
      ),
  };
}
