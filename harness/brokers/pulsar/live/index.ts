import { z } from "zod";
import { layout, type Part, type WrittenSetting } from "../../../settings/model.js";
import { racksAsZones } from "../../../settings/racks.js";
import { membersOf, racksInWords, reported, unknownLayout, unlisted } from "../../../settings/reported.js";
import { NoAnswer, orNoAnswer, unreadable, type Access, type LiveReader } from "../../live.js";
import { Admin } from "./admin.js";
import { policyParts } from "./namespaces.js";

const ADVICE =
  "It must be Pulsar's admin API. A token goes in BROKERPROOF_FROM_TOKEN, or a client.conf with --from-config";
const RUNTIME = "brokers/configuration/runtime";

const release = z.string().regex(/^\d+\.\d+\.\d+[\w.-]{0,40}$/);
const settings = z.record(z.string(), z.coerce.string());
const bookies = z.object({ bookies: z.array(z.object({ bookieId: z.string() })) });
const racks = z.record(z.string(), z.record(z.string(), z.object({ rack: z.string().nullish() })));

type Settings = z.infer<typeof settings>;

/** An unset value comes as `null` or as an empty list. */
const entriesOf = (values: Settings, source: string): WrittenSetting[] =>
  Object.entries(values)
    .filter(([, value]) => !/^(|null|\[\]|Optional\.empty)$/.test(value))
    .map(([key, value]) => ({ scope: "broker", key, value, source }));

/** A broker's id is its host and plain web port. With TLS its port is taken to be that of the broker that answered. */
function addressOf(id: string, admin: Admin, first: Settings): URL | null {
  const url = URL.parse(`${admin.url.protocol}//${id}`);
  const tlsPort = /\d+/.exec(first.webServicePortTls ?? "")?.[0];
  if (url?.protocol === "https:" && tlsPort) url.port = tlsPort;
  return url;
}

/** Behind a proxy or a load balancer it can't be known who answered, so each of several brokers is asked itself. */
async function brokerParts(admin: Admin, first: Settings, version: string, source: string): Promise<Part[]> {
  const ids = await orNoAnswer(
    admin.get(`brokers/${encodeURIComponent(first.clusterName ?? "")}`, z.array(z.string())),
  );
  const silent = (who: string, { message }: NoAnswer) =>
    unlisted("pulsar", "broker", who, `${who} didn't tell it (${message})`);
  const answered = reported("pulsar", { entries: entriesOf(first, source) });
  if (ids instanceof NoAnswer) return [answered, silent("the other brokers", ids)];
  const count = reported("pulsar", { entries: [layout("brokers", ids.length, source)] });
  const brokers = ids.sort().map((id) => ({ who: `broker ${id}`, at: addressOf(id, admin, first) }));
  for (const { at } of brokers) if (at) admin.hosts.add(at.hostname);
  if (ids.length < 2) return [answered, count];
  const ask = async (who: string, at: URL | null) => {
    if (!at) throw new NoAnswer("its id is no address");
    const [values, own] = await Promise.all([
      admin.get(RUNTIME, settings, { at }),
      admin.get("brokers/version", release, { at }),
    ]);
    const differs = own === version ? [] : [unknownLayout("version", who, "the brokers run different versions")];
    return reported("pulsar", { node: who, entries: [...entriesOf(values, who), ...differs] });
  };
  const answers = await Promise.all(
    brokers.map(async ({ who, at }) => ({ who, part: await orNoAnswer(ask(who, at)) })),
  );
  return [
    answered,
    count,
    ...answers.flatMap(({ part }) => (part instanceof NoAnswer ? [] : [part])),
    ...answers.flatMap(({ who, part }) => (part instanceof NoAnswer ? [silent(who, part)] : [])),
  ];
}

async function dynamicPart(admin: Admin, source: string): Promise<Part> {
  const values = await orNoAnswer(admin.get("brokers/configuration/values", settings.default({}), { absent: 404 }));
  if (values instanceof NoAnswer) {
    const reason = `${values.message}; give a superuser's token`;
    return reported("pulsar", { unread: [{ key: "dynamic settings", source, reason, scopes: ["broker"] }] });
  }
  const entries = entriesOf(values, source).map((own) => ({
    ...own,
    because: "a dynamic setting",
    outranksFiles: true,
  }));
  return reported("pulsar", { entries });
}

async function bookiePart(admin: Admin, source: string): Promise<Part> {
  const [all, placed] = await Promise.all([
    orNoAnswer(admin.get("bookies/all", bookies)),
    orNoAnswer(admin.get("bookies/racks-info", racks)),
  ]);
  const inRacks = Object.values(placed instanceof NoAnswer ? {} : placed).flatMap((group) => Object.entries(group));
  const rackOf = ({ bookieId }: { bookieId: string }) => inRacks.find(([name]) => name === bookieId)?.[1].rack;
  return reported("pulsar", {
    unlisted: { scope: "bookie", source, reason: "the admin API doesn't tell it" },
    entries: [
      all instanceof NoAnswer
        ? unknownLayout("nodes", source, `the bookies can't be listed: ${all.message}`)
        : layout("nodes", all.bookies.length, source, "the registered bookies, running or not"),
      ...(all instanceof NoAnswer ? [] : racksAsZones(all.bookies.map(rackOf), source)),
    ],
    notes: racksInWords(inRacks.map(([name, { rack }]) => ({ name, rack }))),
  });
}

function storeOf(first: Settings, source: string): WrittenSetting {
  const store = entriesOf(first, source).filter(({ key }) => key === "metadataStoreUrl" || key === "zookeeperServers");
  const { value = "" } = store.find(({ key }) => key === "metadataStoreUrl") ?? store[0] ?? {};
  return /^(memory|rocksdb):/.test(value)
    ? layout("metadata-nodes", 1, source)
    : membersOf("metadata-nodes", value, source);
}

async function read(access: Access): Promise<Part[]> {
  await using admin = new Admin(access);
  const source = admin.url.origin;
  const version = await admin.get("brokers/version", release).catch(unreadable({ ...access, url: admin.url }, ADVICE));
  const first = await orNoAnswer(admin.get(RUNTIME, settings));
  const brokers =
    first instanceof NoAnswer
      ? [unlisted("pulsar", "broker", source, `the brokers didn't tell it (${first.message})`)]
      : [
          unlisted("pulsar", "broker", source, "the brokers didn't tell it"),
          ...(await brokerParts(admin, first, version, source)),
          reported("pulsar", { entries: [storeOf(first, source)] }),
        ];
  const hasTopicPolicies =
    first instanceof NoAnswer || (first.topicLevelPoliciesEnabled === "true" && first.systemTopicEnabled === "true");
  // A vendor's build or a snapshot is not the release that its number starts with.
  const inexact = /^\d+\.\d+\.\d+$/.test(version)
    ? []
    : [unknownLayout("version", source, `${version} is no Apache release`)];
  return [
    reported("pulsar", { version, entries: inexact }),
    ...brokers,
    await dynamicPart(admin, source),
    await bookiePart(admin, source),
    ...(await policyParts(admin, hasTopicPolicies)),
  ];
}

export const livePulsar: LiveReader = {
  schemes: ["pulsar", "pulsar+ssl", "http", "https"],
  takesClientFile: true,
  read,
};
