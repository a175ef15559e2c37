import type { ClusterConfig, WrittenSetting } from "../settings/model.js";
import { isKnown, nearestName, rulesOf, scopesOf } from "./catalog.js";

/** The first that matches the key gives the reason. None of them decides whether a key is applied. */
const REASONS: [RegExp, string][] = [
  [/pass(word|$)|secret|jaas|masterauth|primaryauth|token|credential|^user$/i, "a credential"],
  [/class|serializer|loadmodule|interceptor|reporters|provider|plugin|assignment\.strategy/i, "it would load code"],
  [/script|command$/i, "it names a command or a script"],
  [
    /ssl|tls|sasl|auth|acl|security|super\.?user|protected-mode/i,
    "security: the test cluster is on loopback, without it",
  ],
  [
    /dirs?$|director(y|ies)|path|location|file(name)?$|dirname|unixsocket/i,
    "a path: the test cluster has its own folders",
  ],
  [
    /listener|host|(^|[.-])port$|Port|address|^bind|servers$|voters|connect$|ur[il]|announce|^(replica|slave)of$|^monitor$|^known-/,
    "an address: the test cluster has its own",
  ],
  [/[.-]id$|^process\.roles$|rack$|^clusterName$|^myid$/, "an identity: the test cluster has its own"],
  [/thread|buffer|cache|memory|maxclients/i, "it sizes the server for its hardware"],
];

/** A stray line of a password or a key file is read as a key too, so a key is shown only if it looks like one. */
const looksLikeAKey = ({ key, value }: WrittenSetting): boolean =>
  value.trim() !== "" &&
  /^[A-Za-z]{1,60}([._-][\w-]{1,40}){0,12}$/.test(key) &&
  (/[._-]/.test(key) || /^[a-z]/.test(key));

/** The key, if it is safe to print. */
export function shownKey(broker: string, entry: WrittenSetting): string | undefined {
  const { scope, key } = entry;
  return (isKnown(broker, scope, key) ? /^[\w.-]+$/.test(key) : looksLikeAKey(entry)) ? key : undefined;
}

export function whyNotApplied(broker: string, entry: WrittenSetting): ClusterConfig["notApplied"][number] {
  const { scope, key, source, ignored } = entry;
  const isShown = shownKey(broker, entry) !== undefined;
  if (ignored) return { key: isShown || /^[A-Z]+_\w+$/.test(key) ? key : "(hidden)", source, reason: ignored };
  if (isShown && isKnown(broker, scope, key)) {
    const reason = REASONS.find(([pattern]) => pattern.test(key))?.[1];
    const couldDecide = rulesOf(broker).untested.some(([name]) => name.test(key));
    const otherwise = couldDecide ? "it is judged by its value, and not run" : "not known to bear on the promises";
    return { key, source, reason: reason ?? otherwise };
  }
  const nearest = /^[\w.-]+$/.test(key) ? nearestName(broker, scope, key) : undefined;
  const owner = scopesOf(broker).find((other) => other !== "layout" && isKnown(broker, other, key));
  if (owner && /^[\w.-]+$/.test(key)) {
    const reason = `unknown here: it is a ${owner} setting${nearest ? `; did you mean ${nearest}?` : ""}`;
    return { key, source, reason, nearest };
  }
  if (nearest) return { key, source, reason: `unknown key; did you mean ${nearest}?`, nearest };
  return { key: isShown ? key : "(hidden)", source, reason: "unknown key" };
}
