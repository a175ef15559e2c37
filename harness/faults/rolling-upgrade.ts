import type { Node } from "../runtime/node.js";
import { condition, happens } from "../support/wait.js";
import { Missed, type Fault } from "./fault.js";
import type { FaultKind, Operated } from "./kind.js";

export interface RollOptions {
  /** As on pods with no volume: a node that stores events comes back empty. */
  isEphemeral?: boolean;
  /** What else the next node waits for, once the cluster is healthy. */
  afterEach?: () => Promise<unknown>;
}

const STEP_DEADLINE = { withinMs: 120_000 };

/**
 * Shuts the nodes down one at a time, the one that takes the writes last, and starts each on the version that its plan
 * names in `upgrade`. The next waits until the cluster is healthy. It is not undone.
 */
export function rollingUpgrade(on: Operated, { isEphemeral, afterEach }: RollOptions = {}): Fault {
  const { cluster, topic, roles } = on;
  const { deployment } = cluster;
  const { upgrading } = roles;
  if (!upgrading) throw new Missed("this broker can't be upgraded");
  const nodes = deployment.nodes.filter(({ spec }) => spec.upgradesTo);
  const versionOf = ({ name }: Node) => upgrading.versionOf(on, name);
  const healthy = condition("the cluster is healthy", () => cluster.isHealthy());
  const [before, after] = [new Map<Node, string>(), new Set<string>()];

  async function hasNewVersion(node: Node): Promise<boolean> {
    const [version, wanted] = [await versionOf(node), node.spec.upgradesTo?.pinned];
    const isNew = version !== (before.get(node) ?? version) && (!wanted || `${version}.`.startsWith(`${wanted}.`));
    if (isNew) after.add(version);
    return isNew;
  }

  async function upgrade(node: Node): Promise<void> {
    const { name } = node;
    before.set(node, await deployment.until(condition(`${name} reports its version`, () => versionOf(node))));
    const holdsEvents = (await topic.inSync()).includes(name);
    if (!(await happens(node.stopGracefully()))) throw new Missed(`${name} did not finish its shutdown in time`);
    if (isEphemeral && holdsEvents) await node.wipe();
    await node.upgrade();
    await cluster.startNode(name);
    await deployment.until(condition(`${name} reports the new version`, () => hasNewVersion(node)));
    await deployment.until(healthy, STEP_DEADLINE);
    await afterEach?.();
  }

  const target = nodes.map(({ name }) => name).join(", ");
  return {
    name: "rolling-upgrade",
    target,
    async inject() {
      const waiting = () => nodes.filter(({ isUpgraded }) => !isUpgraded);
      if (waiting().length === 0) throw new Missed("no node has a later version to go to");
      await deployment.until(healthy, STEP_DEADLINE);
      while (waiting().length > 0) {
        const writer = await deployment.until(condition("a node takes the writes", () => topic.leader()));
        await upgrade(waiting().find(({ name }) => name !== writer) ?? deployment.node(writer));
      }
      await upgrading.finalize?.(on);
    },
    landed: {
      get what() {
        return `${target} reported ${[...new Set(before.values())].join(" and ")} before, and ${[...after].join(" and ")} now`;
      },
      holds: async () => nodes.length > 0 && (await Promise.all(nodes.map(hasNewVersion))).every(Boolean),
    },
    heal: () => Promise.resolve(),
  };
}

export const rollingUpgradeKind: FaultKind = {
  name: "rolling-upgrade",
  group: "cluster",
  upgrades: true,
  isOptIn: true,
  appliesTo: ({ upgrading }) => upgrading !== undefined,
  aim: (scene) => rollingUpgrade(scene, { isEphemeral: scene.isEphemeral }),
};
