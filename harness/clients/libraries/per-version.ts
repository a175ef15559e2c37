import type { Library } from "./library.js";

/** Each version's driver is made once, so that it is installed once however many cases ask. */
export function oncePerVersion(make: Library["driver"]): Library["driver"] {
  const drivers = new Map<string, ReturnType<Library["driver"]>>();
  return (version) => {
    const driver = drivers.get(version) ?? make(version);
    drivers.set(version, driver);
    return driver;
  };
}
