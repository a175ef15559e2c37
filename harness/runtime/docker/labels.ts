import type Dockerode from "dockerode";
import { hostname } from "node:os";
import { condition, until } from "../../support/wait.js";
import { hasDied, thisOwner, type Owner } from "../cleanup/workspace.js";
import { unlessGone } from "./engine.js";

/** Every container, network and volume of ours has these labels, and nothing without them is ever removed. */
export const SITE_LABEL = "brokerproof.site";
const USER_LABEL = "brokerproof.user";
const OWNER_LABEL = "brokerproof.owner";

export type Labels = Record<string, string>;

const thisUser = (): string => `${process.getuid?.() ?? ""}@${hostname()}`;

export const labelsFor = (site: string): Labels => ({
  [SITE_LABEL]: site,
  [USER_LABEL]: thisUser(),
  [OWNER_LABEL]: JSON.stringify(thisOwner()),
});

interface Labelled {
  labels: Labels;
  remove(): Promise<unknown>;
}

/** Containers, and then what they use. */
export async function findLabelled(docker: Dockerode, label: string): Promise<[Labelled[], Labelled[]]> {
  const filters = JSON.stringify({ label: [label] });
  const [containers, networks, volumes] = await Promise.all([
    docker.listContainers({ all: true, filters }),
    docker.listNetworks({ filters }),
    docker.listVolumes({ filters }) as Promise<{ Volumes: Dockerode.VolumeInspectInfo[] | null }>,
  ]);
  return [
    containers.map(({ Id, Labels }) => ({
      labels: Labels,
      remove: () => docker.getContainer(Id).remove({ force: true, v: true }),
    })),
    [
      ...networks.map(({ Id, Labels = {} }) => ({ labels: Labels, remove: () => docker.getNetwork(Id).remove() })),
      ...(volumes.Volumes ?? []).map(({ Name, Labels }) => ({
        labels: Labels,
        remove: () => docker.getVolume(Name).remove(),
      })),
    ],
  ];
}

/** Goes on until a fresh look finds nothing, since a request sent just before the harness died may still take effect. */
export async function removePod(docker: Dockerode, site: string): Promise<void> {
  await until(
    condition(`the containers, networks and volumes of site ${site} are gone`, async () => {
      const groups = await findLabelled(docker, `${SITE_LABEL}=${site}`);
      for (const group of groups) await Promise.all(group.map((each) => unlessGone(each.remove())));
      return groups.flat().length === 0;
    }),
  );
}

/** Removes this user's pods whose harness is dead, also where its ledger is lost, as after a reboot. Gives their sites. */
export async function removeAbandonedPods(docker: Dockerode, isDead = hasDied): Promise<string[]> {
  const sites = new Set<string>();
  for (const { labels } of (await findLabelled(docker, `${USER_LABEL}=${thisUser()}`)).flat()) {
    const { [SITE_LABEL]: site, [OWNER_LABEL]: owner } = labels;
    if (site && owner && isDead(JSON.parse(owner) as Owner)) sites.add(site);
  }
  // At once, since a network can go only after the pods that are on it.
  await Promise.all([...sites].map((site) => removePod(docker, site)));
  return [...sites];
}
