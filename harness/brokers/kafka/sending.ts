// From a config's producer settings to those of one of Kafka's libraries.
import { DECIDING_TERMS, javaTermsOf } from "../../clients/libraries/java-terms.js";
import { safestUsage, type Library } from "../../clients/libraries/library.js";
import { DEFAULT_SOURCE, type Setting } from "../../settings/model.js";
import type { Values } from "../../settings/values.js";
import type { SenderRole, SenderSetup } from "../court.js";

/** A transaction needs its own values of the first two, and the test sets how long it may last. */
const SET_BY_TRANSACTIONS = ["acks", "enable.idempotence", "delivery.timeout.ms", "transaction.timeout.ms"];

const isDefault = ({ source }: Setting) => source === DEFAULT_SOURCE;

/** A default that nobody wrote is left to the library, since some refuse one that is spelt out. */
function translated(library: Library, given: readonly Setting[], isIdempotent: boolean): SenderSetup {
  const javaTerms = javaTermsOf(library);
  if (!javaTerms) {
    const chosen = given.filter((setting) => !isDefault(setting) || setting.because);
    return { settings: Object.fromEntries(chosen.map(({ key, value }) => [key, value])) };
  }
  const [settings, lacking] = [{}, [] as Setting[]];
  for (const setting of given) {
    const { key } = setting;
    const term = Object.hasOwn(javaTerms, key) ? javaTerms[key] : undefined;
    const value = key === "acks" && setting.value === "-1" ? "all" : setting.value;
    const fixed = term?.fixed?.(isIdempotent);
    if (fixed !== undefined) {
      if (value !== fixed && !isDefault(setting)) lacking.push(setting);
      continue;
    }
    if (value === term?.default && (isDefault(setting) || (!term.as && !library.isUnpinned))) continue;
    const own = term?.as?.(value);
    if (own) Object.assign(settings, own);
    else if (term ?? !isDefault(setting)) lacking.push(setting);
  }
  return { settings, lacking };
}

export function sending(library: Library, values: Values, role: SenderRole): SenderSetup {
  const isTransactional = role === "transactions";
  const idempotence = values.find("producer", "enable.idempotence");
  const isIdempotent = isTransactional || idempotence?.value === "true";
  const usage = isIdempotent ? safestUsage(library, role) : library.profiles[0].producer;
  const given = values
    .settingsOf("producer")
    .filter(({ key }) => !isTransactional || !SET_BY_TRANSACTIONS.includes(key));
  const { settings, lacking } = translated(library, given, isIdempotent);
  // Idempotence that is asked for brings the other deciding settings with it, in any version.
  const isSettled = !library.isUnpinned || (isIdempotent && idempotence && !isDefault(idempotence));
  return {
    usage,
    settings: { ...settings, ...values.ofClient, ...(isTransactional && usage?.settings) },
    lacking,
    unknown: isSettled ? [] : given.filter((setting) => isDefault(setting) && DECIDING_TERMS.includes(setting.key)),
  };
}
