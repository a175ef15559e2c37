const SERVICE = /KAFKA|PULSAR|REDIS|VALKEY|POSTGRES|DATABASE|DATASOURCE|BROKER(?!PROOF)|BOOTSTRAP|(^|_)(DB|PG)_/i;
const ADDRESS = /URL|URI|DSN|HOST|SERVER|BROKERS|ADDR|PORT|CONNECT|ENDPOINT/i;
const SERVICE_URL = /^(jdbc:|r2dbc:)?(postgres|postgresql|rediss?|pulsar|kafka)(\+[\w-]+)?:\/\//i;
/** libpq's own. `PGHOSTADDR` or `PGSERVICE` would outrank the host that the service is given. */
const LIBPQ = /^PG[A-Z]+$/;

const mayLeadElsewhere = ([name, value = ""]: [string, string | undefined]): boolean =>
  LIBPQ.test(name) || SERVICE_URL.test(value) || (SERVICE.test(name) && ADDRESS.test(name));

/** Besides libpq's. */
export const GIVEN_VARIABLES = ["BROKER_URL", "GROUP", "DATABASE_URL", "OUT_TOPIC", "EFFECTS_URL", "PORT"];

/** The variables that could take the service to a real broker or database. */
export const withheldFrom = (inherited: NodeJS.ProcessEnv): string[] =>
  Object.entries(inherited)
    .filter(mayLeadElsewhere)
    .map(([name]) => name);

export function environmentFor(
  inherited: NodeJS.ProcessEnv,
  databaseUrl: string,
  given: Record<string, string>,
): NodeJS.ProcessEnv {
  const database = new URL(databaseUrl);
  return {
    // A killed Python process would otherwise take its output with it.
    PYTHONUNBUFFERED: "1",
    ...Object.fromEntries(Object.entries(inherited).filter((variable) => !mayLeadElsewhere(variable))),
    ...given,
    DATABASE_URL: databaseUrl,
    PGHOST: database.hostname,
    PGPORT: database.port,
    PGUSER: database.username,
    PGPASSWORD: database.password,
    PGDATABASE: database.pathname.slice(1),
  };
}
