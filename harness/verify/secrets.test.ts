import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { keepSecret, masked, Masker } from "../support/masking.js";
import { ServiceLog, LOG_LIMIT_BYTES } from "./service-log.js";
import { secretsOf, shownCommand } from "./secrets.js";

test.each([
  [["--api-key=alpha one"], "alpha one"],
  [["--password", "bravo;two"], "bravo;two"],
  [["-Dspring.datasource.password=charlie3"], "charlie3"],
  [["--clientSecret", "delta444"], "delta444"],
  [["--store", "amqp://me:ec%40ho@host.invalid/x"], "ec@ho"],
  [["https://foxtrot6@host.invalid/"], "foxtrot6"],
  [["--url=https://host.invalid/?a=1&access_token=golf77&b=2"], "golf77"],
  [["env", "STRIPE_KEY=hotel888", "app"], "hotel888"],
  [["sh", "-c", "TOKEN=india999 exec app"], "india999"],
  [["sh", "-c", "app --password 'juliett ten' --verbose"], "juliett ten"],
  [["sh", "-c", 'app "--api-key=kilo eleven"'], "kilo eleven"],
  [["sh", "-c", "app --secret=lima\\ twelve; exit"], "lima twelve"],
  [["sh", "-c", `bash -c "app --token 'mike thirteen'"`], "mike thirteen"],
  [["-H", "Authorization: Bearer november14"], "november14"],
  [["--config", '{"user":"me","password":"oscar 15"}'], "oscar 15"],
  [["--options=user=me,password=papa16,ssl=on"], "papa16"],
  [[`ghp_${"quebec17".repeat(3)}`], `ghp_${"quebec17".repeat(3)}`],
])("the command %j holds a secret", (command, secret) => {
  const secrets = secretsOf(command, {});
  expect(secrets).toContain(secret);
  keepSecret(secrets);
  const shown = shownCommand(command);
  expect(shown).toContain("***");
  for (const part of secret.split(/[ ;@]/).filter(({ length }) => length > 2)) expect(shown).not.toContain(part);
});

test.each([
  [{ PAYMENTS_API_KEY: "romeo 18" }, "romeo 18"],
  [{ DB_PASSWORD: "1234" }, "1234"],
  [{ DBPASS: "india999" }, "india999"],
  [{ STORE: "postgres://me:sierra19@host.invalid/shop" }, "sierra19"],
  [{ JAVA_OPTS: "-Xmx1g -Dssl.keyStorePassword=tango20 -ea" }, "tango20"],
  [{ X: "uniform21" }, "uniform21"],
])("the environment %j holds a secret", (env, secret) =>
  expect(secretsOf(["sh", "-c", 'app --password "$X"'], env)).toContain(secret),
);

test("what is no secret stays readable", () => {
  const env = { PWD: "/srv/app", SSH_AUTH_SOCK: "/run/agent", MAX_TOKENS: "4096", USE_AUTH: "true", AUTHOR: "someone" };
  const command = ["node", "app.js", "--token-file", "/run/token", "--no-auth", "--port=8080", "redis://127.0.0.1:1"];
  expect(secretsOf(command, env)).toEqual([]);
  expect(shownCommand(command)).toBe(command.join(" "));
  expect(shownCommand(["sh", "-c", 'TOKEN=abc app --password "$Y"'])).toBe(`sh -c 'TOKEN=*** app --password "$Y"'`);
});

test("a secret is masked however the output is split, and the other bytes are kept", () => {
  keepSecret(["xyxy-sécret", "sécret-too", "zzzz"]);
  const output = Buffer.concat([Buffer.from("xyxyxy-sécret-too, zzzzzz é xyxy-s"), Buffer.from([0xff])]);
  const wanted = Buffer.concat([Buffer.from("xy***, *** é xyxy-s"), Buffer.from([0xff])]);
  for (let size = 1; size <= output.length; size++) {
    const masker = new Masker();
    const parts = [];
    for (let at = 0; at < output.length; at += size) parts.push(masker.push(output.subarray(at, at + size)));
    expect(Buffer.concat([...parts, masker.end()])).toEqual(wanted);
  }
});

test("a secret is masked in JSON, in a URL, in Base64 and line by line", () => {
  const secret = 'victor "22"\nwhiskey/23';
  keepSecret([secret]);
  const spelt = [JSON.stringify(secret), encodeURIComponent(secret), btoa(secret), "whiskey/23"];
  expect(spelt.map(masked)).toEqual(['"***"', "***", "***==", "***"]);
});

test("a full log keeps its two ends, and says how much it left out", () => {
  const folder = mkdtempSync(join(tmpdir(), "brokerproof-log-"));
  try {
    const log = new ServiceLog(join(folder, "consumer.log"));
    const chunks = ["first\n", ...Array(200).fill(`${"-".repeat(65_535)}\n`), "last\n"];
    for (const chunk of chunks) log.append(Buffer.from(chunk));
    const text = readFileSync(log.path, "utf8");
    const [gap, leftOut] = /\n\[brokerproof\] ([\d,]+) bytes left out\n/.exec(text);
    expect(text.length).toBeLessThanOrEqual(LOG_LIMIT_BYTES);
    expect([text.slice(0, 6), text.slice(-5)]).toEqual(["first\n", "last\n"]);
    expect(text.length - gap.length + Number(leftOut.replaceAll(",", ""))).toBe(chunks.join("").length);
  } finally {
    rmSync(folder, { recursive: true });
  }
});
