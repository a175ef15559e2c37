import type { Behaviours } from "./kinds.js";
import type { ClusterConfig, Scope, WrittenSetting } from "./model.js";
import type { Demands } from "./promises.js";
import type { Limit } from "./retention.js";
import type { UntestedRule } from "./untested.js";
import type { Values } from "./values.js";
import type { FindWeaknesses } from "./weakness.js";
import type { Zoning } from "./zoning.js";

/** All that reading a config needs to know of one broker. */
export interface ConfigRules {
  /** The allow-list: nothing else of a user's file reaches a server or the output. */
  behaviours: Partial<Record<Scope, Behaviours>>;
  /** The broker's settings that are judged and never applied, and that `--set` may give all the same. */
  judged?: Behaviours;
  /** Keys that are passed on to a listener, a plug-in or an inner client, and so are in no list. */
  openEnded: RegExp;
  /** The first word of a line of its config file, as the lists have it. */
  spell?(key: string): string;
  /** The counts that a test cluster is built from, and what each counts. */
  counts: Record<string, string>;
  /** Where each node has a file of its own, and some nodes store no data. */
  nodeFiles?: {
    storesData(entries: readonly WrittenSetting[]): boolean;
    decidedByAnyNode: readonly string[];
    /** From the files of the nodes that store data. */
    zonesIn(nodes: readonly WrittenSetting[][]): WrittenSetting[];
  };
  releases: {
    /** For each release line that is known to run, oldest first, a release that can be installed. */
    known: readonly [string, ...string[]];
    oldest: string;
    /** A line such as 7.4 is enough to install by. */
    installsLines?: boolean;
    /** One version loses events that another keeps, so there is no default. */
    decidesVerdict?: boolean;
  };
  untested: UntestedRule[];
  /** Adds the values that follow from others. */
  derive?(config: ClusterConfig, entries: readonly WrittenSetting[]): void;
  /** Adds the conflicts. */
  check(config: ClusterConfig, entries: readonly WrittenSetting[]): void;
  /** Adds those under which no transaction can even begin. */
  checkTransactions?(config: ClusterConfig): void;
  /** Adds those under which no node can start on that version. */
  checkUpgrade?(config: ClusterConfig, version: string): void;
  weaknesses: FindWeaknesses;
  zoning(values: Values): Zoning;
  /** The settings by which it removes events, read or not. */
  limits?(values: Values, demands: Demands): Limit[];
}
