import { layout, type Part, type WrittenSetting } from "../../../settings/model.js";
import { membersOf, reported, unknownLayout } from "../../../settings/reported.js";
import { NoAnswer } from "../../live.js";
import { DECIDED_BY_CONTROLLER } from "../settings.js";
import type { Described } from "./described.js";
import { controllerPlacement } from "../zones.js";

/** A broker reports its own copy of these, and only a controller's counts. */
const OF_CONTROLLER = [...DECIDED_BY_CONTROLLER, "broker.session.timeout.ms"];

/** It follows the brokers' answers. A dynamic setting is the controllers' too, and outranks it. */
const unaskedControllers = (source: string): WrittenSetting[] =>
  OF_CONTROLLER.map((key) => ({
    scope: "broker",
    key,
    value: "",
    source,
    unsettled: "the controllers decide it, and a broker doesn't tell their settings",
  }));

/** The metadata quorum, from one broker's settings and its answer to DescribeQuorum. */
export function quorumPart(
  settings: readonly Described[],
  answer: number[] | NoAnswer,
  brokerIds: readonly number[],
  source: string,
): Part {
  const setting = (key: string) => settings.find((own) => own.key === key)?.value ?? "";
  const zooKeeper = setting("process.roles") ? "" : setting("zookeeper.connect");
  if (zooKeeper)
    return reported("kafka", { usesZooKeeper: true, entries: [membersOf("controllers", zooKeeper, source)] });
  const configured = setting("controller.quorum.voters")
    .match(/\d+(?=@)/g)
    ?.map(Number);
  const voters = answer instanceof NoAnswer ? configured : answer;
  if (!voters) {
    const why = `the quorum can't be described: ${answer instanceof NoAnswer ? answer.message : ""}`;
    const unknown = ["controllers", "separate-controllers"].map((key) => unknownLayout(key, source, why));
    return reported("kafka", { entries: [...unknown, ...unaskedControllers(source)] });
  }
  const separate = voters.filter((id) => !brokerIds.includes(id));
  return reported("kafka", {
    entries: [
      layout("controllers", voters.length, source),
      controllerPlacement(brokerIds, voters, source),
      ...(separate.length > 0 ? unaskedControllers(source) : []),
    ],
  });
}
