import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { startBrokerproof } from "../cli/testing.js";
import { folderWith } from "../config/testing.js";
import { workflowCommands } from "./github.js";

const commandsFor = (fields, workspace) =>
  workflowCommands(
    { validation: { annotations: [{ level: "error", title: "t", message: "m", ...fields }] } },
    workspace,
  );

test("users' text can't end a property, a message or the line", () => {
  const name = "a,line=9::b%0A\n.conf";
  using folder = folderWith({ [name]: "" });
  const fields = { file: join(folder.path, name), line: 2, title: "x,y: 5%", message: "1%\n::warning::z\r\u001b" };
  expect(commandsFor(fields, folder.path)).toEqual([
    "::error file=a%2Cline=9%3A%3Ab%250A\\u000a.conf,line=2,title=x%2Cy%3A 5%25::1%25%0A::warning::z\\u000d\\u001b",
  ]);
});

test("a link is followed to the file in the repository, and a file outside it is left out", () => {
  using folder = folderWith({ "repo/config/redis.conf": "", "other.conf": "" });
  const [workspace, link] = [join(folder.path, "repo"), join(folder.path, "link.conf")];
  symlinkSync(join(workspace, "config/redis.conf"), link);
  expect(commandsFor({ file: link, line: 3 }, workspace)).toEqual(["::error file=config/redis.conf,line=3,title=t::m"]);
  expect(commandsFor({ file: join(folder.path, "other.conf"), line: 3 }, workspace)).toEqual(["::error title=t::m"]);
});

test.each([
  ["true", [expect.stringMatching(/^::error file=deploy\/redis.conf,line=2,title=.*::appendonly must be /)]],
  ["", []],
])("with GITHUB_ACTIONS=%j, validate --json keeps annotations off standard output", async (GITHUB_ACTIONS, lines) => {
  using folder = folderWith({ "deploy/redis.conf": "# ours\r\nappendonly perhaps\r\n" });
  const { exitCode, stdout, stderr } = await startBrokerproof(
    ["validate", "redis.conf", "--nodes=3", "--set=sentinels=3", "--json"],
    { cwd: join(folder.path, "deploy"), env: { GITHUB_ACTIONS, GITHUB_WORKSPACE: folder.path } },
  );
  expect({ exitCode, outcome: JSON.parse(stdout).outcome }).toEqual({ exitCode: 1, outcome: "fail" });
  expect(stderr.split("\n").filter((line) => line.startsWith("::"))).toEqual(lines);
});
