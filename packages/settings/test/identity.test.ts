import { expect, it } from "vitest";
import { readTunableSettings } from "../src/index.ts";

it("closes sign-up and trusts no proxy unless told to", () => {
  expect(readTunableSettings({})).toMatchObject({ AIRFIELD_SIGN_UP: "closed", AIRFIELD_TRUSTED_PROXIES: [] });
  const { AIRFIELD_TRUSTED_PROXIES } = readTunableSettings({ AIRFIELD_TRUSTED_PROXIES: "10.0.0.0/8, ::1/128" });
  expect(AIRFIELD_TRUSTED_PROXIES).toEqual(["10.0.0.0/8", "::1/128"]);
});

it.each([
  [{ AIRFIELD_OIDC_ISSUER: "https://id.example.test" }, /^AIRFIELD_OIDC_CLIENT_ID: It is not set/],
  [
    { AIRFIELD_OIDC_ISSUER: "http://localhost.example.test", AIRFIELD_OIDC_CLIENT_ID: "a" },
    /^AIRFIELD_OIDC_ISSUER: Use an https/,
  ],
  [{ AIRFIELD_SMTP_URL: "smtp://mail.example.test" }, /^AIRFIELD_MAIL_FROM: It is not set/],
  [{ AIRFIELD_TRUSTED_PROXIES: "proxy" }, /^AIRFIELD_TRUSTED_PROXIES\[0\]: Use ranges/],
])("refuses %j, naming the variable", (environment, message) => {
  expect(() => readTunableSettings(environment)).toThrow(message);
});

it("does not repeat a mail server's password when it refuses the address", () => {
  const environment = { AIRFIELD_SMTP_URL: "user:secret@mail.example.test", AIRFIELD_MAIL_FROM: "a@example.test" };
  expect(() => readTunableSettings(environment)).toThrow(/^AIRFIELD_SMTP_URL: (?!.*secret)/);
});
