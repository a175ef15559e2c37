import * as kafka from "@platformatic/kafka";
import type { Reader } from "@platformatic/kafka";
import { request } from "./ask.js";

const INT32 = 4;

function skipAssignment(answer: Reader): void {
  answer.readArray(() => [
    answer.readUUID(),
    answer.readString(),
    answer.readArray(() => answer.readInt32(), true, false),
  ]);
  answer.readTaggedFields();
}

function readMemberId(answer: Reader): string {
  const skipStrings = (count: number) => Array.from({ length: count }, () => answer.readNullableString());
  const id = answer.readString();
  // Its instance and rack, its epoch, its client and host, its topics and their pattern, and what it has and will get.
  skipStrings(2);
  answer.skip(INT32);
  skipStrings(2);
  answer.readArray(() => answer.readString(), true, false);
  skipStrings(1);
  skipAssignment(answer);
  skipAssignment(answer);
  return id;
}

/** The library's own reading takes a member's list of topics for one string. */
function readMemberIds(_id: number, _key: number, _version: number, answer: Reader): string[] {
  const groups = answer.skip(INT32).readArray(() => {
    const code = answer.readInt16();
    if (code !== 0) throw new kafka.ProtocolError(code);
    // The error's text, the group's name and state, two epochs and the assignor.
    for (let strings = 3; strings > 0; strings--) answer.readNullableString();
    answer.skip(2 * INT32).readString();
    const members = answer.readArray(readMemberId);
    answer.skip(INT32);
    return members;
  });
  return groups.flat();
}

/** The members of a group on the newer protocol, which the older request takes for a group that doesn't exist. */
export const consumerGroupMembers = request(({ send }, groupId: string) => {
  const { api, createRequest } = kafka.consumerGroupDescribeV0;
  const write = () => createRequest([groupId], false);
  return send({ api: kafka.createAPI<[], string[]>(api.key, api.version, write, readMemberIds) });
});
