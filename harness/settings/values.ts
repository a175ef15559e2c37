import { findSetting, type ClusterConfig, type Scope, type Setting } from "./model.js";

/** Looks up the settings of a cluster. */
export class Values {
  constructor(private readonly config: ClusterConfig) {}

  get nodes(): number {
    return this.number("layout", "nodes");
  }

  /** False where a restart empties a node's disk. */
  get isPersistent(): boolean {
    return this.text("layout", "persistent") !== "false";
  }

  /** How many producers send one key's events side by side. */
  get producers(): number {
    return this.number("layout", "producers", 1);
  }

  /** What the library that sends is given by its own names. */
  get ofClient(): Record<string, string> {
    return Object.fromEntries(this.config.ofClient?.map(({ key, value }) => [key, value]) ?? []);
  }

  /** A Kafka topic's own setting, or else the broker's. One that is only inherited is changed where it comes from. */
  ofTopic(key: string, brokerKey = key): Setting | undefined {
    const own = this.find("topic", key);
    return (own?.because?.startsWith("from ") ? undefined : own) ?? this.find("broker", brokerKey);
  }

  find(scope: Scope, key: string): Setting | undefined {
    return findSetting(this.config.settings, scope, key);
  }

  text(scope: Scope, key: string): string | undefined {
    return this.find(scope, key)?.value;
  }

  number(scope: Scope, key: string, fallback = Number.NaN): number {
    return Number(this.text(scope, key) ?? fallback);
  }

  settingsOf(scope: Scope): Setting[] {
    return this.config.settings.filter((setting) => setting.scope === scope);
  }

  all(scope: Scope): Record<string, string> {
    return Object.fromEntries(this.settingsOf(scope).map(({ key, value }) => [key, value]));
  }
}
