import type { PromiseName } from "./promises.js";

/** Whose setting it is. `layout` is what no server reads: its version, and how many nodes of each kind there are. */
export type Scope = "layout" | "broker" | "topic" | "producer" | "consumer" | "bookie" | "sentinel";

export const DEFAULT_SOURCE = "default";

/** One setting as a file, an image or a chart gives it. Of two for the same key, the later wins. */
export interface WrittenSetting {
  scope: Scope;
  key: string;
  /** May be a secret, and may have holes (formats/holes.ts). */
  value: string;
  /** `file:line`, a flag, or `default`. */
  source: string;
  /** Whose default it is, or how it follows from the source. */
  because?: string;
  /** Why the real server would never see it. */
  ignored?: string;
  /** Why the files don't settle its value. */
  unsettled?: string;
  /** A running cluster keeps it whatever a deployed file says, as it does a dynamic setting or a policy. */
  outranksFiles?: boolean;
}

/** Something said about a setting. It never quotes a value that could be a secret. */
export interface Remark {
  key: string;
  source: string;
  reason: string;
}

/** Input that could decide a promise and wasn't understood. Its reason ends with what to give instead. */
export interface Unread extends Remark {
  /** The scopes in which it could set anything. Their settings are not shown, unless a flag gave them. */
  scopes?: readonly Scope[];
  /** The only settings that it could set. They are not shown, and flags that give them all settle it. */
  keys?: readonly string[];
}

/** What one file says about one broker. */
export interface Part {
  broker: string;
  /** Set where this is a deployment of its own. Parts without a name are added to the deployments. */
  name?: string;
  /** Other names that `--cluster` accepts. */
  aliases?: string[];
  /** The only deployment that this part is added to. */
  belongsTo?: string;
  /** One of several topics or monitored primaries, each of which is judged apart. */
  variant?: string;
  /** Set where this is the file of one node among several. */
  node?: string;
  version?: string;
  usesZooKeeper?: boolean;
  /** The library that sends. Of several parts, the first that names one decides. */
  client?: string;
  /** What one library is given by its own names. */
  ofLibrary?: { name: string; settings: Setting[] };
  entries: WrittenSetting[];
  /** The settings of the nodes that store no events. The test cluster's don't get them. */
  ofOtherNodes?: WrittenSetting[];
  unread?: Unread[];
  untested?: Untested[];
  /** Set where a running cluster said this. Files apply on top of it. */
  isRunning?: boolean;
  /** From here on the settings of this scope are unknown, and not the defaults, until something gives them. */
  unlisted?: { scope: Scope; source: string; reason: string; unlessFileGiven?: boolean };
  /** Why the server would refuse to start. */
  refused?: Remark[];
  notes?: string[];
}

export interface Setting {
  scope: Scope;
  key: string;
  /** Checked against its kind, so it is safe to print and to write into a config file. */
  value: string;
  source: string;
  because?: string;
}

export interface Unresolved extends Remark {
  /** What supplies it. */
  flag: string;
}

/** A setting that doesn't reach the test cluster, and could decide these promises. */
export interface Untested extends Remark {
  promises: readonly PromiseName[];
}

export interface Conflict {
  reason: string;
  settings: Pick<Setting, "key" | "source">[];
}

/** A cluster as it would run. */
export interface ClusterConfig {
  broker: string;
  name: string;
  aliases: string[];
  /** The version that the files name. The one that runs is a setting of the layout. */
  version?: string;
  /** Set where a running cluster named it. */
  isVersionRunning?: boolean;
  usesZooKeeper: boolean;
  /** The library that sends, as `--client` names it, if not the rig's own. */
  client?: string;
  /** The settings that only that library has, by its own names. */
  ofClient?: Setting[];
  settings: Setting[];
  notApplied: (Remark & { nearest?: string })[];
  /** What the real servers are given, and the test cluster's are not. */
  withheld: Omit<Remark, "reason">[];
  unresolved: Unresolved[];
  unread: Unread[];
  untested: Untested[];
  conflicts: Conflict[];
  notes: string[];
}

export const findSetting = (settings: readonly Setting[], scope: Scope, key: string): Setting | undefined =>
  settings.find((setting) => setting.scope === scope && setting.key === key);

export const layout = (
  key: string,
  value: string | number | boolean,
  source: string,
  because?: string,
): WrittenSetting => ({
  scope: "layout",
  key,
  value: String(value),
  source,
  because,
});

/** What an image, a chart or a service sets unless told otherwise. */
export const defaultsOf = (owner: string, scope: Scope, values: Record<string, string | number>): WrittenSetting[] =>
  Object.entries(values).map(([key, value]) => ({
    scope,
    key,
    value: String(value),
    source: DEFAULT_SOURCE,
    because: `set by ${owner}`,
  }));
