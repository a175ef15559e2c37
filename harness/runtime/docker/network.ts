import type Dockerode from "dockerode";
import { randomBytes } from "node:crypto";
import { record } from "../cleanup/ledger.js";
import { labelsFor, removePod } from "./labels.js";

interface MadeNetwork {
  name: Promise<string>;
  members: number;
  remove(): Promise<void>;
}

export interface NetworkMembership {
  name: Promise<string>;
  leave(): Promise<void>;
}

/** It is labelled and recorded as a site of its own, so it is cleaned up as one. */
function makeNetwork(docker: Dockerode): MadeNetwork {
  const site = randomBytes(8).toString("hex");
  const strikeOut = record({ kind: "pod", site });
  const Name = `brokerproof-${site}`;
  const made = docker.createNetwork({ Name, Labels: labelsFor(site) });
  return { name: made.then(() => Name), members: 0, remove: () => removePod(docker, site).then(strikeOut) };
}

/**
 * Keeps the machine's other containers away from servers that ask for no password. A run's pods share it, for as long
 * as any is there, since Docker has addresses for only about 30 networks.
 */
export class SharedNetwork {
  #current: MadeNetwork | undefined;

  constructor(private readonly docker: Dockerode) {}

  join(): NetworkMembership {
    const network = (this.#current ??= makeNetwork(this.docker));
    network.members++;
    return {
      name: network.name,
      leave: async () => {
        if (--network.members > 0) return;
        this.#current = undefined;
        await network.remove();
      },
    };
  }
}
