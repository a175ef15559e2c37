// The flags of the commands, as keys. Only the compiler reads this file; cli/project.test.ts holds it to the flags.

type Several<Item> = Item | readonly Item[];
/** `{ acks: "all" }`, or `"acks=all"`. */
type Assignments = Readonly<Record<string, string | number | boolean>> | Several<string>;
type BrokerKey = "kafka" | "pulsar" | "redis";

interface RunKeys {
  /** The run folder, new or empty. By default, a new one in ./brokerproof-runs. */
  out?: string;
  /** Where servers run. By default, in containers if an engine answers. */
  runtime?: "local" | "docker";
}

interface BrokerConfigKeys {
  /** The client library that sends, as `NAME` or `NAME@VERSION`. */
  client?: string;
  /** How many nodes store data: brokers, bookies or Redis servers. */
  nodes?: number;
  /** Supplies or changes settings, such as `{ controllers: 3 }`. */
  set?: Assignments;
  /** Compose's, Terraform's or Spring's variables. */
  var?: Assignments;
  /** The active Spring profiles. */
  profile?: Several<string>;
  /** One of several clusters in the files. */
  cluster?: string;
  /** What the busiest partition receives, such as `"2MB/s"`. */
  traffic?: string;
  /** Faults or settings whose risk you take. */
  accept?: Several<string>;
  kafkaVersion?: string;
  pulsarVersion?: string;
  redisVersion?: string;
  valkeyVersion?: string;
}

export interface ValidateKeys extends RunKeys, BrokerConfigKeys {
  /** Broker, topic and client configs, which combine. */
  files?: readonly string[];
  /** The URL of a running cluster to read. */
  from?: string;
  /** The client file to log in to it with. */
  fromConfig?: string;
  /** The promises to test, such as `["no-loss", "retention=1h"]`. */
  require?: Several<string>;
  /** With false, a change is proposed without running the failed faults again. */
  proof?: boolean;
}

export interface VerifyKeys extends RunKeys {
  /** Starts your service, such as `["node", "consumer.js"]`. */
  command?: readonly string[];
  /** The folder that the command runs in. */
  cwd?: string;
  broker?: BrokerKey;
  /** A file of SQL to run first. */
  schema?: string;
  /** A template file, or a module that makes each event. */
  payload?: string;
  /** The variables that name its topics, each as `VARIABLE` or `VARIABLE=PAYLOAD_FILE`. */
  topic?: Several<string>;
  /** Sends events as HTTP requests, such as `"POST /orders"`. */
  request?: string;
  /** SQL that gives one row for each effect, with the event id first. */
  effects?: string;
  /** Tables, or columns as `TABLE.COLUMN`, not to compare. */
  ignore?: Several<string>;
  /** Fails it for applying a key's events out of order. */
  ordered?: boolean;
  /** Fails it if a malformed event holds up the others. */
  failOnStall?: boolean;
  deadLetterTable?: string;
  /** The variable in which it is given a dead-letter topic. */
  deadLetterTopic?: string;
  /** The ports of this machine that it may reach besides the throwaway servers. */
  reach?: Several<number> | "all";
  /** Runs only these windows. */
  window?: Several<string>;
  /** Windows not to run, `dropped-events`, `rare-steps`, or `writes:TABLE` for a table that is only bookkeeping. */
  accept?: Several<string>;
  /** The seconds that it may take to connect, at each start. */
  startTimeout?: number;
  /** More seconds than any timer on which it confirms or writes. */
  hold?: number;
  /** The seconds for which it may owe work and do nothing. */
  patience?: number;
  /** How many clusters run at once. */
  jobs?: number;
}

export interface ChaosKeys extends RunKeys, BrokerConfigKeys {
  broker?: Several<BrokerKey> | "all";
  /** Your settings, in any files that `validate` reads. */
  config?: Several<string>;
  /** Decides the faults. By default it is random. */
  seed?: number;
  /** How many seeds to run, from `seed` up. */
  seeds?: number;
  /** Of each seed's load, such as `"90s"`. */
  duration?: string;
  /** The kinds of fault, or `"all"`. */
  faults?: Several<string>;
  load?: "events" | "transactions";
  /** Events a second to offer. */
  rate?: number;
  /** What the cluster gets after each episode, such as `"2m"`. */
  recovery?: string;
  /** Runs only one share, such as `"2/4"`. */
  shard?: string;
  /** How many clusters run at once. */
  jobs?: number;
}

/** The default export of `brokerproof.config.ts`. */
export interface ProjectConfig {
  validate?: ValidateKeys;
  verify?: VerifyKeys;
  chaos?: ChaosKeys;
}

/** What a function takes: its command's keys, which override the project's file. */
export type CallKeys<Keys> = Keys & {
  /** The project's file, or false to read none. By default, the nearest `brokerproof.config.*`. */
  project?: string | false;
};
